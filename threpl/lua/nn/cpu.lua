-- The CPU equivalents of the GPU classes in saved models: `cudnn.*` and nn.DataParallelTable.

local torch = require 'torch'
local nn = require 'nn'

local cpu = {}

local function typeOf(layer)
   return layer._type or layer.weight and layer.weight:type() or 'torch.FloatTensor'
end

local function assign(target, fields)
   for name, value in pairs(fields) do target[name] = value end
   return target
end

local function shallowCopy(layer)
   return assign(torch.factory(torch.type(layer))(), layer)
end

--- Makes `layer` an nn.Sequential of these steps: in place, since the rest of the file already refers to it.
local function becomeSequence(layer, steps)
   local sequence = assign(nn.Sequential():type(typeOf(layer)), {modules = steps, train = layer.train})
   for name in pairs(layer) do layer[name] = nil end
   torch.setmetatable(assign(layer, sequence), 'nn.Sequential')
end

local function defaults(fields)
   return function(layer)
      for name, value in pairs(fields) do
         if layer[name] == nil then layer[name] = value end
      end
   end
end

--- One group of a grouped convolution, as a layer of its own.
function cpu.group(layer, index)
   local part = assign(torch.factory('nn.SpatialConvolution')(), layer)
   part.nInputPlane, part.nOutputPlane = layer.nInputPlane / layer.groups, layer.nOutputPlane / layer.groups
   part.output, part.gradInput, part.groups = layer.weight.new(), layer.weight.new(), nil
   for _, name in ipairs {'weight', 'bias', 'gradWeight', 'gradBias'} do
      local x = layer[name]
      if x and x:dim() > 0 then part[name] = x:narrow(1, (index - 1) * part.nOutputPlane + 1, part.nOutputPlane) end
   end
   return part
end

--- nn has no grouped convolution, so each group convolves its own planes, and the results are joined.
local function ungroup(layer)
   if (layer.groups or 1) == 1 then return end
   local branches, count = nn.ConcatTable(), layer.nInputPlane / layer.groups
   for index = 1, layer.groups do
      branches:add(nn.Sequential():add(nn.Narrow(-3, (index - 1) * count + 1, count)):add(cpu.group(layer, index)))
   end
   becomeSequence(layer, {branches:type(typeOf(layer)), nn.JoinTable(1, 3):type(typeOf(layer))})
end

local function fullBuffers(layer)
   if (layer.groups or 1) ~= 1 then error('a grouped cudnn full convolution has no CPU equivalent') end
   for _, name in ipairs {'ones', 'finput', 'fgradInput'} do layer[name] = layer[name] or layer.output.new() end
end

--- cudnn runs it as a spatial convolution whose kernel is one frame wide, and may pad in time.
local function temporal(layer)
   if not layer.kH then return end -- it was converted from an nn layer, and kept those fields
   layer.kW, layer.dW, layer.padW = layer.kH, layer.dH, layer.padH
   layer.kH, layer.dH, layer.padH = nil, nil, nil
end

local function unpad(layer)
   local pad = layer.padW or 0
   layer.padW = nil
   if pad == 0 then return end
   local before, after = nn.Padding(1, -pad, 2):type(typeOf(layer)), nn.Padding(1, pad, 2):type(typeOf(layer))
   becomeSequence(layer, {before, after, shallowCopy(layer)})
end

local function clipped(layer)
   layer.min_val, layer.max_val = 0, layer.ceiling
end

local function crossEntropy(criterion)
   criterion.lsm, criterion.slsm = criterion.lsm or criterion.slsm, nil
end

local function unchanged() end

-- Each cudnn class that has an equivalent. That has the same name in nn, unless `RENAMED` says otherwise.
local ADAPT = {
   SpatialConvolution = unchanged, VolumetricConvolution = unchanged, TemporalConvolution = temporal,
   SpatialFullConvolution = fullBuffers, VolumetricFullConvolution = fullBuffers,
   SpatialMaxPooling = defaults {ceil_mode = false}, VolumetricMaxPooling = defaults {ceil_mode = false},
   SpatialAveragePooling = defaults {divide = true, count_include_pad = true, ceil_mode = false, padW = 0, padH = 0},
   VolumetricAveragePooling = unchanged, SpatialCrossMapLRN = unchanged,
   BatchNormalization = unchanged, SpatialBatchNormalization = unchanged, VolumetricBatchNormalization = unchanged,
   ReLU = defaults {threshold = 0, val = 0, inplace = false}, ClippedReLU = clipped, Tanh = unchanged,
   Sigmoid = unchanged, SoftMax = unchanged, LogSoftMax = unchanged, SpatialSoftMax = unchanged,
   SpatialLogSoftMax = unchanged, SpatialCrossEntropyCriterion = crossEntropy,
}
local RENAMED = {ClippedReLU = 'HardTanh', SpatialCrossEntropyCriterion = 'CrossEntropyCriterion'}
-- What takes several nn layers to do.
local EXPAND = {SpatialConvolution = ungroup, TemporalConvolution = unpad}

--- For each of those cudnn classes, the function that gives an instance the fields of its equivalent.
cpu.adapters = ADAPT

--- The name of the nn class that does the work of a cudnn one, given without the prefix.
function cpu.twin(short)
   return 'nn.' .. (RENAMED[short] or short)
end

-- Since its version 2, a DataParallelTable writes its list of GPUs before its fields. This class skips the list.
local Wrapper = torch.class('nn.SavedParallelTable', 'nn.Sequential', {})

function cpu.readParallelTable(wrapper, file)
   local first = file:readObject()
   assign(wrapper, first.modules and first or file:readObject())
end
Wrapper.read = cpu.readParallelTable

--- Old files hold a copy of the model for each GPU.
local function unwrap(wrapper)
   becomeSequence(wrapper, {wrapper.modules[1]})
end

--- The class to load in the place of `name`, and the function that adapts each instance.
function cpu.equivalent(name)
   if name == 'nn.DataParallelTable' then return 'nn.SavedParallelTable', unwrap end
   if name:find('^nn%.DataParallelTable%.') then return 'nn.Module', unchanged end -- its scheduler, which is dropped
   local short = name:match('^cudnn%.(.*)')
   if not short then return nil end
   if not ADAPT[short] then error('cannot load ' .. name .. ': it runs only on a GPU, and has no CPU equivalent') end
   return cpu.twin(short), function(layer)
      ADAPT[short](layer)
      if EXPAND[short] then EXPAND[short](layer) end
   end
end

return cpu
