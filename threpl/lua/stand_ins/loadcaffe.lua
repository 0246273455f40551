-- Caffe models as nn.Sequential networks.

local nn = require 'nn'
local service = require('threpl.call').service('caffe')

local loadcaffe = {}
rawset(_G, 'loadcaffe', loadcaffe)

--- Takes the place of a layer that cannot be had, so that the layers before it can still be used.
--- Where a branch starts, the field `layer` has the layer itself.
local Unsupported, parent = torch.class('loadcaffe.Unsupported', 'nn.Module')

function Unsupported:__init(problem, layer)
   parent.__init(self)
   self.problem, self.layer = problem, layer
end

function Unsupported:updateOutput() error(string.format("the Caffe layer '%s' %s", self.name, self.problem)) end

--- nn has no layer for this kind, in which Caffe ignores `k`.
local function lrnWithinPlanes(size, alpha, beta)
   local pad = math.floor(size / 2)
   local factor = nn.Sequential():add(nn.Square()):add(nn.SpatialAveragePooling(size, size, 1, 1, pad, pad))
   factor:add(nn.MulConstant(alpha)):add(nn.AddConstant(1)):add(nn.Power(-beta))
   return nn.Sequential():add(nn.ConcatTable():add(nn.Identity()):add(factor)):add(nn.CMulTable())
end

--- nn's CMul, CAdd and PReLU would take the planes of a lone picture for a batch, so this makes it one for them.
local function batched(layer, rank)
   return nn.Sequential():add(nn.Unsqueeze(1, rank - 1)):add(nn.Bottle(layer, rank)):add(nn.Squeeze(1, rank))
end

local function scale(entry)
   local sizes = torch.LongStorage(entry.arguments)
   local product = nn.CMul(sizes)
   service.fill(product.weight, entry.blobs[1])
   if not entry.hasBias then return product end
   local sum = nn.CAdd(sizes)
   sum.bias:zero()
   if entry.blobs[2] then service.fill(sum.bias, entry.blobs[2]) end
   return nn.Sequential():add(product):add(sum)
end

--- Caffe keeps weighted sums of the statistics, and the sum of those weights.
local function fillStatistics(layer, entry)
   local total = torch.DoubleTensor(1)
   service.fill(total, entry.blobs[3])
   for i, statistic in ipairs { layer.running_mean, layer.running_var } do
      service.fill(statistic, entry.blobs[i])
      statistic:mul(total[1] == 0 and 0 or 1 / total[1])
   end
   layer.train = entry.train
end

local function create(entry, namespace)
   if entry.class == 'Scale' then return scale(entry) end
   if entry.class == 'LRNWithinPlanes' then return lrnWithinPlanes(unpack(entry.arguments)) end
   -- cudnn's SoftMax would take a whole picture's cells for the classes.
   if entry.class == 'SoftMax' and entry.rank == 4 and namespace ~= nn then return namespace.SpatialSoftMax() end
   local layer = (namespace[entry.class] or nn[entry.class])(unpack(entry.arguments))
   if entry.roundsUp then layer:ceil() end
   if entry.class == 'View' then layer:setNumInputDims(entry.rank - 1) end
   if layer.running_mean then fillStatistics(layer, entry) end
   if not layer.weight then return layer end
   if (entry.groups or 1) > 1 then
      layer.groups, layer.weight = entry.groups, layer.weight.new(unpack(entry.sizes[1]))
      layer.gradWeight = layer.weight:clone():zero()
   end
   if entry.isTransposed then
      local stored = layer.weight.new(layer.weight:t():size())
      service.fill(stored, entry.blobs[1])
      layer.weight:copy(stored:t())
   else
      service.fill(layer.weight, entry.blobs[1])
   end
   if entry.blobs[2] then
      service.fill(layer.bias, entry.blobs[2])
   elseif entry.hasBias then
      layer.bias:zero()
   elseif layer.bias then
      layer:noBias()
   end
   return layer
end

--- loadcaffe.load(prototxt, caffemodel, [backend]): The network, with Caffe's name in each layer's `name`.
--- As in Torch7, the caffemodel alone gives the layers. The backend is 'nn' or 'cudnn'.
function loadcaffe.load(_, path, backend)
   if type(path) ~= 'string' then error('loadcaffe.load: expected the names of a prototxt and a caffemodel') end
   if backend ~= nil and backend ~= 'nn' and backend ~= 'cudnn' then
      error("loadcaffe.load: the backend must be 'nn' or 'cudnn', not " .. tostring(backend))
   end
   local namespace, net, isFlat = backend == 'cudnn' and _G.require('cudnn') or nn, nn.Sequential(), false
   local function add(layer, name)
      layer.name = name
      net:add(layer)
   end
   local entries = service.layers(path)
   print('Successfully loaded ' .. path)
   for _, entry in ipairs(entries) do
      if entry.class == 'Linear' and not isFlat then add(nn.View(-1):setNumInputDims(entry.rank - 1), 'torch_view') end
      isFlat = isFlat or entry.class == 'Linear' or entry.class == 'View'
      local layer = entry.class and create(entry, namespace)
      if entry.needsBatch then layer = batched(layer, entry.rank) end
      if entry.problem then
         print(string.format("warning: the layer '%s' %s", entry.name, entry.problem))
         layer = loadcaffe.Unsupported(entry.problem, layer)
      elseif entry.sizes[1] then
         print(entry.name .. ': ' .. table.concat(entry.sizes[1], ' '))
      end
      add(layer, entry.name)
   end
   return backend == 'cudnn' and net:cuda() or net
end

return loadcaffe
