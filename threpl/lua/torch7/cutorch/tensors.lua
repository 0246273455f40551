-- Gives the Cuda tensor and storage classes their names, and every tensor the methods that lead to them.

local operations = require 'torch.operations'
local types = require 'threpl.types'
local service = require('threpl.call').service('cutorch')

local isInHostMemory = service.start()

--- `apply`, `map` or `map2`, on copies. Visiting the elements where they lie would wait for the device at each one.
local function walkingCopies(name, count)
   return function(x, ...)
      local arguments = { x, ... }
      for i = 1, count do
         local given = arguments[i]
         if getmetatable(given) ~= getmetatable(x) then
            error(string.format('%s: expected a %s, got a %s', name, x:type(), torch.type(given)))
         end
         arguments[i] = given:double()
      end
      return x:copy(arguments[1][name](unpack(arguments)))
   end
end

local function currentDevice() return require('cutorch').getDevice() end

--- 0 for a tensor that has no storage yet.
local function deviceOfTensor(x) return x:storage() and currentDevice() or 0 end

for code, record in ipairs(types.all) do
   if record.memory == 'gpu' then
      operations.reveal(code)
      types.isReachable[code] = isInHostMemory and types.isNumber[code]
      types.Tensor[code].getDevice, types.Storage[code].getDevice = deviceOfTensor, currentDevice
      for count, name in ipairs(isInHostMemory and {} or { 'apply', 'map', 'map2' }) do
         types.Tensor[code][name] = walkingCopies(name, count)
      end
   end
end

for _, class in ipairs(types.Tensor) do
   class.copyAsync = class.copy
end
