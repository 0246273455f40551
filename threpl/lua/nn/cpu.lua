-- The CPU equivalents of the GPU classes in saved models: `cudnn.*`, nn.DataParallelTable and nn.GPU.

local torch = require 'torch'
local nn = require 'nn'

local cpu = {}

--- Makes `layer` the same as `other`, in place, since the rest of the file already refers to it.
local function become(layer, other)
   local train, typeName = layer.train, layer._type
   other:type(torch.type(layer.output))
   for name in pairs(layer) do layer[name] = nil end
   for name, value in pairs(other) do layer[name] = value end
   layer.train, layer._type = train, typeName or layer._type
   setmetatable(layer, getmetatable(other))
end

local function defaults(fields)
   return function(layer)
      for name, value in pairs(fields) do
         if layer[name] == nil then layer[name] = value end
      end
   end
end

--- One group of a grouped convolution, as a layer of its own.
local function group(layer, index)
   local part = torch.factory(torch.type(layer))()
   for name, value in pairs(layer) do part[name] = value end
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
      branches:add(nn.Sequential():add(nn.Narrow(-3, (index - 1) * count + 1, count)):add(group(layer, index)))
   end
   become(layer, nn.Sequential():add(branches):add(nn.JoinTable(1, 3)))
end

local function fullBuffers(layer)
   if (layer.groups or 1) ~= 1 then error('a grouped cudnn full convolution has no CPU equivalent') end
   for _, name in ipairs {'ones', 'finput', 'fgradInput'} do layer[name] = layer[name] or layer.output.new() end
end

--- cudnn runs it as a spatial convolution whose kernel is one frame wide, and may pad in time.
local function temporal(layer)
   if not layer.kH then return end -- it was converted from an nn layer, and kept those fields
   local pad = layer.padH or 0
   layer.kW, layer.dW = layer.kH, layer.dH
   layer.kH, layer.dH, layer.padW, layer.padH = nil, nil, nil, nil
   if pad == 0 then return end
   local inner = torch.factory('nn.TemporalConvolution')()
   for name, value in pairs(layer) do inner[name] = value end
   become(layer, nn.Sequential():add(nn.Padding(1, -pad, 2)):add(nn.Padding(1, pad, 2)):add(inner))
end

local function clipped(layer)
   layer.min_val, layer.max_val = 0, layer.ceiling
end

local function unchanged() end

-- Each cudnn class that has an equivalent. That has the same name in nn, unless `RENAMED` says otherwise.
local ADAPT = {
   SpatialConvolution = ungroup, VolumetricConvolution = unchanged, TemporalConvolution = temporal,
   SpatialFullConvolution = fullBuffers, VolumetricFullConvolution = fullBuffers,
   SpatialMaxPooling = defaults {ceil_mode = false}, VolumetricMaxPooling = defaults {ceil_mode = false},
   SpatialAveragePooling = defaults {divide = true, count_include_pad = true, ceil_mode = false, padW = 0, padH = 0},
   VolumetricAveragePooling = unchanged, SpatialCrossMapLRN = unchanged,
   BatchNormalization = unchanged, SpatialBatchNormalization = unchanged, VolumetricBatchNormalization = unchanged,
   ReLU = defaults {threshold = 0, val = 0, inplace = false}, ClippedReLU = clipped, Tanh = unchanged,
   Sigmoid = unchanged, SoftMax = unchanged, LogSoftMax = unchanged, SpatialSoftMax = unchanged,
   SpatialLogSoftMax = unchanged,
}
local RENAMED = {ClippedReLU = 'HardTanh'}

-- The two containers write an object of their own before their fields, which this class skips.
local Wrapper = torch.class('nn.GPUWrapper', 'nn.Sequential', {})

function Wrapper:read(file)
   local first = file:readObject()
   for name, value in pairs(first.modules and first or file:readObject()) do self[name] = value end
end

--- Old files hold a copy of the model for each GPU.
local function unwrap(wrapper)
   local steps = nn.Sequential()
   steps.modules[1] = wrapper.modules[1]
   steps._type = wrapper._type or steps.modules[1]._type or 'torch.FloatTensor'
   steps.output, steps.gradInput = torch.getmetatable(steps._type).new(), torch.getmetatable(steps._type).new()
   steps.train = wrapper.train
   for name in pairs(wrapper) do wrapper[name] = nil end
   for name, value in pairs(steps) do wrapper[name] = value end
   setmetatable(wrapper, getmetatable(steps))
end

--- The class to load in the place of `name`, and the function that adapts each instance.
function cpu.equivalent(name)
   if name == 'nn.DataParallelTable' or name == 'nn.GPU' then return 'nn.GPUWrapper', unwrap end
   if name:find('^nn%.DataParallelTable%.') then return 'nn.Module', unchanged end -- its scheduler, which is dropped
   local short = name:match('^cudnn%.(.*)')
   if not short then return nil end
   if not ADAPT[short] then error('cannot load ' .. name .. ': it runs only on a GPU, and has no CPU equivalent') end
   return 'nn.' .. (RENAMED[short] or short), ADAPT[short]
end

return cpu
