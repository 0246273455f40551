-- What cudnn's convolutions can do beyond nn's: groups of planes, and padding in time.

local nn = require 'nn'
local convolution = require 'nn.support.convolution'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local space = require('nn.support.windows').spatial

local convolutions = {}

--- One group of a grouped convolution, as a layer of its own.
local function group(layer, index)
   local part = torch.factory('nn.SpatialConvolution')()
   for name, value in pairs(layer) do
      part[name] = value
   end
   part.nInputPlane, part.nOutputPlane = layer.nInputPlane / layer.groups, layer.nOutputPlane / layer.groups
   part.output, part.gradInput, part.groups = layer.weight.new(), layer.weight.new(), nil
   for _, name in ipairs { 'weight', 'bias', 'gradWeight', 'gradBias' } do
      local x = layer[name]
      if x and x:dim() > 0 then part[name] = x:narrow(1, (index - 1) * part.nOutputPlane + 1, part.nOutputPlane) end
   end
   return part
end

local function grouped(class)
   local plain = nn.SpatialConvolution

   function class:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, groups)
      nn.Module.__init(self)
      convolution.store(self, space, nInputPlane, nOutputPlane, kW, kH, dW, dH)
      space:store(self, 'pad', 0, padW, padH)
      self.groups = planes.whole(self, groups or 1, 'groups', 1)
      if nInputPlane % self.groups ~= 0 or nOutputPlane % self.groups ~= 0 then
         expect.fail(self, '%d and %d planes cannot be divided into %d groups', nInputPlane, nOutputPlane, groups)
      end
      convolution.create(self, space, nOutputPlane, nInputPlane / self.groups)
   end

   --- The planes of `x` that belong to a group.
   local function share(self, x, index, total)
      local sizes = planes.input(self, x, 2)
      planes.count(self, sizes, #sizes - 2, total)
      return x:narrow(#sizes - 2, (index - 1) * total / self.groups + 1, total / self.groups)
   end

   --- Runs a pass on each group's planes, and joins the results in `result`, if there is one.
   local function byGroup(self, pass, result, input, gradOutput, scale)
      local parts = {}
      for index = 1, self.groups do
         parts[index] = plain[pass](
            group(self, index),
            share(self, input, index, self.nInputPlane),
            gradOutput and share(self, gradOutput, index, self.nOutputPlane),
            scale
         )
      end
      return result and result:cat(parts, input:dim() - 2)
   end

   for pass, field in pairs { updateOutput = 'output', updateGradInput = 'gradInput', accGradParameters = false } do
      class[pass] = function(self, ...)
         if (self.groups or 1) == 1 then return plain[pass](self, ...) end
         if field and not self[field] then return end
         return byGroup(self, pass, field and self[field] or nil, ...)
      end
   end
end

function convolutions.extend(cudnn)
   grouped(cudnn.SpatialConvolution)

   -- nn's passes honour a padding, although its constructor takes none.
   function cudnn.TemporalConvolution:__init(inputFrameSize, outputFrameSize, kW, dW, pad)
      nn.TemporalConvolution.__init(self, inputFrameSize, outputFrameSize, kW, dW)
      self.padW = planes.whole(self, pad or 0, 'the padding', 0)
   end
end

return convolutions
