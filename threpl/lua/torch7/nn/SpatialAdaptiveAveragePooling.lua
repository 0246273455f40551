-- nn.SpatialAdaptiveAveragePooling(W, H)
-- Means over windows that are chosen to make each output plane `H x W`, whatever the input's size.

local resizing = require 'nn.support.resizing'
local kernels = require('threpl.call').service('kernels.rescaling')

local SpatialAdaptiveAveragePooling, parent = torch.class('nn.SpatialAdaptiveAveragePooling', 'nn.Module')

function SpatialAdaptiveAveragePooling:__init(W, H)
   parent.__init(self)
   self.W, self.H = W, H
end

resizing.define(
   SpatialAdaptiveAveragePooling,
   function(layer, input) return resizing.to(layer, input, layer.H, layer.W) end,
   function(_, source, result, backward) kernels.rescale(source, result, 'average', backward) end
)

SpatialAdaptiveAveragePooling.empty = require('nn.support.pooling').empty
