-- Lua's collector cannot see tensor memory, so this module counts it and collects when enough is new.

local finalizers = require 'threpl.finalizers'
local host = require 'threpl.host'

local MIN_BUDGET = 16 * 2 ^ 20 -- small enough for fresh results to reuse memory that is still in the cache

--- `credit` is the bytes that may yet be allocated, and `slots` the handles that `records.lua` has room for.
local memory = { credit = MIN_BUDGET, slots = math.huge }

--- Functions to call before each collection, and after one that the script asked for, when no operation is under way.
memory.before, memory.afterRequest = {}, {}

local collect = collectgarbage

--- Frees the storages of handles that the collector has found dead. The handles module sets this.
function memory.sweep() end

function memory.charge(bytes) memory.credit = memory.credit - bytes end

function memory.collect()
   memory.credit = MIN_BUDGET
   for _, f in ipairs(memory.before) do
      f()
   end
   collect()
   memory.sweep()
   local heap = 1024 * collect('count') -- a collection takes time in proportion to this
   memory.credit = math.max(MIN_BUDGET, math.min(8 * heap, 2 * MIN_BUDGET), 2 * heap)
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
