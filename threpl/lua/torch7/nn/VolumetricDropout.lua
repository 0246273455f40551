-- nn.VolumetricDropout([p], [stochasticInference])
-- In training, zeroes each plane of a volume with probability p. In evaluation, multiplies by 1 - p.

local dropout = require 'nn.support.dropout'

local VolumetricDropout = torch.class('nn.VolumetricDropout', 'nn.Module')

function VolumetricDropout:__init(p, stochasticInference) dropout.init(self, p, stochasticInference) end

dropout.define(VolumetricDropout, 3)
