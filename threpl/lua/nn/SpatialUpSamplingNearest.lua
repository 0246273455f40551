-- nn.SpatialUpSamplingNearest(scale)
-- Enlarges each plane by repeating every cell `scale` times along both axes.

local torch = require 'torch'
local resizing = require 'nn.resizing'
local kernels = require('threpl.call').service('kernels.pooling')

local SpatialUpSamplingNearest, parent = torch.class('nn.SpatialUpSamplingNearest', 'nn.Module')

function SpatialUpSamplingNearest:__init(scale)
   parent.__init(self)
   self.scale_factor = resizing.factor(self, scale, 'scale_factor')
   self.inputSize, self.outputSize = torch.LongStorage(4), torch.LongStorage(4) -- Torch7 needs them in a saved layer
end

-- It is the transpose of summing over tiles.
resizing.define(SpatialUpSamplingNearest, resizing.scaled, function(layer, source, result, backward)
   local scale = layer.scale_factor
   if not backward then source, result = result, source end
   kernels[backward and 'total' or 'spread'](source, result, false, false, scale, scale, 0, 1, scale, scale, 0, 1)
end)
