-- `threpl --check-device`: compares the device with the host, and prints a report for a bug tracker.

local errors = require 'threpl.errors'
local service = require('threpl.call').service('cutorch')

local check = {}

local FAULTS_SHOWN = 40

--- The number of cases in one of the parts, and a line for each that fails.
function check.part(name)
   local count, faults = 0, {}
   require('trepl.check.' .. name).each(function(title, run)
      local ok, fault = pcall(run)
      if not ok and errors.isInterrupt(fault) then error(fault, 0) end
      count, faults[#faults + 1] = count + 1, fault and title .. '\n      ' .. tostring(fault):match('[^\n]*') or nil
   end)
   return count, faults
end

--- Gives whether everything agrees.
function check.run()
   _G.require 'cudnn'
   local properties, timer, total = _G.cutorch.getDeviceProperties(), torch.Timer(), 0
   io.write(string.format('Device: %s, with %s\n', properties.name, service.software()))
   for _, name in ipairs { 'operations', 'layers', 'behaviours' } do
      io.flush()
      local count, faults = check.part(name)
      io.write(string.format('%s: %d of %d agree\n', name, count - #faults, count))
      for i = 1, math.min(#faults, FAULTS_SHOWN) do
         io.write('   ', faults[i], '\n')
      end
      total = total + #faults
   end
   local names = {}
   for name in pairs(service.trips()) do
      names[#names + 1] = name
   end
   table.sort(names)
   local trips = 'Computed on the host, for some types or settings: ' .. table.concat(names, ', ')
   if names[1] then io.write(require('threpl.call').service('descriptions').wrap(trips, '   '), '\n') end
   io.write(string.format('%s, in %.0f s\n', total == 0 and 'No faults' or 'Faults: ' .. total, timer:time().real))
   return total == 0
end

return check
