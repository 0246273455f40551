-- nn.SpatialUpSamplingBilinear(scale | {oheight = H, owidth = W})
-- Resizes each plane by bilinear interpolation, with the corners aligned.

local planes = require 'nn.support.planes'
local resizing = require 'nn.support.resizing'
local kernels = require('threpl.call').service('kernels.rescaling')

local SpatialUpSamplingBilinear, parent = torch.class('nn.SpatialUpSamplingBilinear', 'nn.Module')

function SpatialUpSamplingBilinear:__init(size)
   parent.__init(self)
   if torch.type(size) == 'table' then
      for _, name in ipairs { 'oheight', 'owidth' } do
         self[name] = planes.whole(self, size[name], name, 1)
      end
   else
      self.scale_factor = resizing.factor(self, size, 'scale_factor')
   end
   self.inputSize, self.outputSize = torch.LongStorage(4), torch.LongStorage(4) -- Torch7 needs them in a saved layer
end

local function outputSizes(layer, input)
   if layer.scale_factor then return resizing.scaled(layer, input) end
   return resizing.to(layer, input, layer.oheight, layer.owidth)
end

resizing.define(
   SpatialUpSamplingBilinear,
   outputSizes,
   function(_, source, result, backward) kernels.rescale(source, result, 'bilinear', backward) end
)

function SpatialUpSamplingBilinear:__tostring__()
   return string.format('%s(%s)', torch.type(self), self.scale_factor or self.oheight .. ', ' .. self.owidth)
end
