-- Lua's collector cannot see tensor memory, so this module counts it and collects when enough is new.

local finalizers = require 'threpl.finalizers'
local host = require 'threpl.host'

-- A collection costs as much as writing 15 MB or so, but new pages cost more. So the budget grows only while a program
-- keeps using it up. `system.keep_freed_memory` has the allocator hold on to the largest.
local MIN_BUDGET, MAX_BUDGET, GROWTH = 16 * 2 ^ 20, 48 * 2 ^ 20, 1.25
local budget, ceiling = MIN_BUDGET, MAX_BUDGET

--- `credit` is the bytes that may yet be allocated, and `slots` the handles that `records.lua` has room for.
local memory = { credit = MIN_BUDGET, slots = math.huge }

--- Functions to call before each collection, and after one that the script asked for, when no operation is under way.
memory.before, memory.afterRequest = {}, {}

local collect = collectgarbage

--- Frees the storages of handles that the collector has found dead. The handles module sets this.
function memory.sweep() end

function memory.charge(bytes) memory.credit = memory.credit - bytes end

--- For a session whose garbage is dear: on a device, or in one of many workers.
function memory.keepBudgetSmall()
   budget, ceiling = MIN_BUDGET, MIN_BUDGET
end

function memory.collect()
   if memory.credit < 0 then budget = math.min(budget * GROWTH, ceiling) end
   memory.credit = MIN_BUDGET
   for _, f in ipairs(memory.before) do
      f()
   end
   collect()
   memory.sweep()
   local heap = 1024 * collect('count') -- a collection takes time in proportion to this
   memory.credit = math.max(budget, math.min(8 * heap, 2 * MIN_BUDGET), 2 * heap)
end

host.replace('collectgarbage', function(option, ...)
   if option ~= nil and option ~= 'collect' then
      local result = collect(option, ...)
      if finalizers.areWaiting then finalizers.catchUp() end
      return result
   end
   memory.collect()
   if finalizers.areWaiting then finalizers.catchUp() end
   for _, f in ipairs(memory.afterRequest) do
      f()
   end
   return 0
end)

return memory
