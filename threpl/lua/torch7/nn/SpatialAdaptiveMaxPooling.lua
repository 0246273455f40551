-- nn.SpatialAdaptiveMaxPooling(W, H)
-- Maxima over windows that are chosen to make each output plane `H x W`, whatever the input's size.

local planes = require 'nn.support.planes'
local resizing = require 'nn.support.resizing'
local kernels = require('threpl.call').service('kernels.uneven_pooling')

local SpatialAdaptiveMaxPooling, parent = torch.class('nn.SpatialAdaptiveMaxPooling', 'nn.Module')

function SpatialAdaptiveMaxPooling:__init(W, H)
   parent.__init(self)
   self.W, self.H = W, H
end

local function outputSizes(layer, input) return resizing.to(layer, input, layer.H, layer.W) end

function SpatialAdaptiveMaxPooling:updateOutput(input)
   local sizes = outputSizes(self, input)
   self.iheight, self.iwidth = input:size(#sizes - 1), input:size(#sizes) -- for saving the indices
   local source, result = planes.prepare(input, self.output, sizes)
   kernels.adaptive(source, result, planes.indices(self):resize(unpack(sizes)))
   return result
end

require('nn.support.pooling').routed(SpatialAdaptiveMaxPooling, require('nn.support.windows').spatial, outputSizes)
require('nn.support.saved_indices').define(SpatialAdaptiveMaxPooling, 'adaptive')
