-- The `cunn` package. nn's layers already take Cuda tensors, so it adds only a DataParallelTable, which runs its model
-- once on the whole batch.

require 'cutorch'
local nn = require 'nn'
local expect = require 'nn.support.expect'
local upgrades = require 'nn.support.upgrades'

for method, name in pairs { cudaDouble = 'torch.CudaDoubleTensor', cudaHalf = 'torch.CudaHalfTensor' } do
   local function convert(self) return self:type(name) end
   nn.Module[method], nn.Criterion[method] = convert, convert
end

local DataParallelTable, parent = torch.class('nn.DataParallelTable', 'nn.Sequential')

DataParallelTable.__version = 3

function DataParallelTable:__init(dimension, flattenParams, usenccl)
   parent.__init(self)
   self.dimension, self.gpuAssignments = expect.number(self, dimension, 'the dimension'), {}
   self.flattenParams, self.usenccl = flattenParams or false, usenccl or false
end

--- Takes the model and a list of GPUs. Older scripts add a replica for each GPU, of which the first is kept.
function DataParallelTable:add(module, gpus)
   if #self.modules == 0 then parent.add(self, module) end
   for _, gpu in ipairs(type(gpus) == 'table' and gpus or { gpus }) do
      table.insert(self.gpuAssignments, gpu)
   end
   return self
end

--- Every replica is the one model.
function DataParallelTable:get(index) return self.gpuAssignments[index] and self.modules[1] or self.modules[index] end

-- With no replicas, there are no threads to start and no parameters to hand round.
function DataParallelTable:threads() return self end
function DataParallelTable:syncParameters() end
function DataParallelTable:flattenParameters() end

--- Scripts reach the replicas through `impl:exec(f)`.
function DataParallelTable:__index__(key)
   if key ~= 'impl' then return false end
   local function exec(_, f) return { f(self.modules[1], 1) } end
   return { exec = exec, applyChanges = self.syncParameters, close = self.syncParameters }, true
end

function DataParallelTable:read(file)
   upgrades.readParallelTable(self, file)
   self.modules, self.impl = { self.modules[1] }, nil
end

--- In cunn's layout, with the fields that its own class needs to make the replicas again.
function DataParallelTable:write(file)
   local fields = { inputGpu = {}, outputGpu = {}, gradInputGpu = {}, gradOutputGpu = {}, typeStr = self._type }
   for name, value in pairs(self) do
      fields[name] = value
   end
   file:writeObject(self.gpuAssignments)
   file:writeObject(fields)
end

function DataParallelTable:__tostring__()
   return string.format('DataParallelTable: %d x %s', #self.gpuAssignments, tostring(self.modules[1]))
end

return true
