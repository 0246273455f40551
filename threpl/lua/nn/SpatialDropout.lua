-- nn.SpatialDropout([p], [stochasticInference])
-- In training, zeroes each plane of an image with probability p. In evaluation, multiplies by 1 - p.

local torch = require 'torch'
local masking = require 'nn.masking'

local SpatialDropout = torch.class('nn.SpatialDropout', 'nn.Module')

function SpatialDropout:__init(p, stochasticInference)
   masking.init(self, p, stochasticInference)
end

masking.define(SpatialDropout, 2)
