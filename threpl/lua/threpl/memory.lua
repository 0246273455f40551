-- Lua's collector cannot see tensor memory, so this module counts it and collects when enough is new.

local host = require 'threpl.host'

local memory = {due = false}

local collect = collectgarbage
local MIN_BUDGET = 32 * 2 ^ 20
local charged, budget = 0, MIN_BUDGET

--- Frees the storages of handles that the collector has found dead. The handles module sets this.
function memory.sweep() end

function memory.charge(bytes)
   charged = charged + bytes
   if charged > budget then memory.due = true end
end

function memory.collect()
   charged, memory.due = 0, false
   collect()
   memory.sweep()
   -- A collection takes time in proportion to Lua's own heap.
   budget = math.max(MIN_BUDGET, 2 * 1024 * collect('count'))
end

host.replace('collectgarbage', function(option, ...)
   if option ~= nil and option ~= 'collect' then return collect(option, ...) end
   memory.collect()
   return 0
end)

return memory
