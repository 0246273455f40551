-- The Cuda tensor and storage types, which are other names for the CPU's.
--
-- A move to or from a GPU makes a copy, and scripts count on it: `kept[i] = model:forward(x):float()`.
-- So conversions copy, unless the tensor is known to be where it is asked to go.

local classes = require 'torch.classes'
local types = require 'threpl.types'

local tensors = {}

--- The tensors that a script has put on the GPU. Views and results made from them are not listed.
local resident = setmetatable({}, { __mode = 'k' })
tensors.resident = resident

-- The element type behind each `torch.Cuda<name>Tensor`. Halves have no arithmetic, so floats stand in.
local ELEMENTS = { [''] = 'Float', Half = 'Float' }
for _, name in ipairs(types.names) do
   ELEMENTS[name] = ELEMENTS[name] or name ~= 'Float' and name or nil
end

local hostNames = {}
for name, element in pairs(ELEMENTS) do
   for _, family in ipairs { 'Tensor', 'Storage' } do
      local alias, class = 'Cuda' .. name .. family, classes.find('torch.' .. element .. family)
      -- The last name that a class is registered under is the one that it reports.
      classes.register('torch.' .. alias, class)
      classes.register(class.__typename, class)
      torch[alias] = torch[element .. family]
   end
   local alias, hostName = 'torch.Cuda' .. name .. 'Tensor', 'torch.' .. element .. 'Tensor'
   hostNames[alias], types.codes[alias] = hostName, types.codes[hostName]
end

--- Whether a type's name is that of a GPU type.
function tensors.isDeviceType(name) return hostNames[name] ~= nil end

local plainType = torch.FloatTensor.type

local function convert(x, name)
   if name == nil then return plainType(x) end
   local toDevice = tensors.isDeviceType(name)
   local result = plainType(x, hostNames[name] or name)
   if rawequal(result, x) then
      local mayBeOnDevice = resident[x] or plainType(x) == 'torch.FloatTensor'
      if toDevice and not resident[x] or not toDevice and mayBeOnDevice then result = x:clone() end
   end
   resident[result] = toDevice or nil
   return result
end

local plainTypeAs = torch.FloatTensor.typeAs

local methods = { type = convert }

function methods.typeAs(x, other)
   if not resident[other or false] then return plainTypeAs(x, other) end
   return convert(x, (other:type():gsub('Float', ''):gsub('%.', '.Cuda')))
end

function methods.getDevice() return require('cutorch').getDevice() end

for name in pairs(ELEMENTS) do
   methods['cuda' .. name] = function(x)
      if not torch.isTensor(x) then error('a method is called with a colon, as in x:cuda()') end
      return convert(x, 'torch.Cuda' .. name .. 'Tensor')
   end
end

for _, class in ipairs(types.Tensor) do
   for name, method in pairs(methods) do
      class[name] = method
   end
   class.copyAsync = class.copy
end

local plainIsTypeOf = torch.isTypeOf

function torch.isTypeOf(object, spec) return plainIsTypeOf(object, hostNames[spec] or spec) end

return tensors
