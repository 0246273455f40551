-- nn.SpatialUpSamplingNearest(scale)
-- Enlarges each plane by repeating every cell `scale` times along both axes.

local resizing = require 'nn.support.resizing'

local SpatialUpSamplingNearest, parent = torch.class('nn.SpatialUpSamplingNearest', 'nn.Module')

function SpatialUpSamplingNearest:__init(scale)
   parent.__init(self)
   self.scale_factor = resizing.factor(self, scale, 'scale_factor')
   self.inputSize, self.outputSize = torch.LongStorage(4), torch.LongStorage(4) -- Torch7 needs them in a saved layer
end

resizing.define(
   SpatialUpSamplingNearest,
   resizing.scaled,
   function(layer, source, result, backward) resizing.repeatCells(source, result, backward, layer.scale_factor, 2) end
)
