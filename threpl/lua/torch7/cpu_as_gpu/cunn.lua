-- `cunn` under --cpu-as-gpu: nn itself, and a DataParallelTable that runs its model once on the whole batch.

require 'cutorch'
local nn = require 'nn'
local upgrades = require 'nn.support.upgrades'
local expect = require 'nn.support.expect'
local tensors = require 'cpu_as_gpu.tensors'

local resident = tensors.resident

-- `:cuda()` on a converted model's parameters must give those very tensors, or training would update a copy.
local recursiveType, flatten = nn.utils.recursiveType, nn.Module.flatten

function nn.utils.recursiveType(value, typeName, cache)
   local result = recursiveType(value, typeName, cache)
   if torch.isTensor(result) then resident[result] = tensors.isDeviceType(typeName) or nil end
   return result
end

function nn.Module.flatten(parameters)
   local flat = flatten(parameters)
   resident[flat] = parameters and resident[parameters[1] or false]
   return flat
end

for method, element in pairs { cudaDouble = 'Double', cudaHalf = 'Half' } do
   local function convert(self) return self:type('torch.Cuda' .. element .. 'Tensor') end
   nn.Module[method], nn.Criterion[method] = convert, convert
end

local DataParallelTable, parent = torch.class('nn.DataParallelTable', 'nn.Sequential')

function DataParallelTable:__init(dimension)
   parent.__init(self)
   self.dimension, self.gpuAssignments = expect.number(self, dimension, 'the dimension'), {}
end

--- Takes the model and a list of GPUs. Older scripts add a replica for each GPU, of which the first is kept.
function DataParallelTable:add(module, gpus)
   if #self.modules == 0 then parent.add(self, module) end
   for _, gpu in ipairs(type(gpus) == 'table' and gpus or { gpus }) do
      table.insert(self.gpuAssignments, gpu)
   end
   return self
end

-- With no replicas, there are no threads to start and no parameters to hand round.
function DataParallelTable:threads() return self end
function DataParallelTable:syncParameters() end

function DataParallelTable:read(file)
   upgrades.readParallelTable(self, file)
   self.modules, self.impl = { self.modules[1] }, nil
end

function DataParallelTable:__tostring__()
   return string.format('DataParallelTable: %d x %s', #self.gpuAssignments, tostring(self.modules[1]))
end

return true
