-- nn.SpatialDropout([p], [stochasticInference])
-- In training, zeroes each plane of an image with probability p. In evaluation, multiplies by 1 - p.

local dropout = require 'nn.support.dropout'

local SpatialDropout = torch.class('nn.SpatialDropout', 'nn.Module')

function SpatialDropout:__init(p, stochasticInference) dropout.init(self, p, stochasticInference) end

dropout.define(SpatialDropout, 2)
