-- nn.VolumetricDropout([p], [stochasticInference])
-- In training, zeroes each plane of a volume with probability p. In evaluation, multiplies by 1 - p.

local torch = require 'torch'
local masking = require 'nn.masking'

local VolumetricDropout = torch.class('nn.VolumetricDropout', 'nn.Module')

function VolumetricDropout:__init(p, stochasticInference)
   masking.init(self, p, stochasticInference)
end

masking.define(VolumetricDropout, 3)
