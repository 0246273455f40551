-- nn.VolumetricFractionalMaxPooling(poolSizeT, poolSizeW, poolSizeH, outT, outW, outH)
-- Maxima over 3-D windows at random, nearly even steps. Sizes below 1 are ratios to the input's.
-- Unlike the other volumetric layers, it takes `[batch x] planes x height x width x time`.

local VolumetricFractionalMaxPooling = torch.class('nn.VolumetricFractionalMaxPooling', 'nn.Module')

local volumetric = require('nn.support.windows').volumetric
require('nn.support.fractional_pooling').define(VolumetricFractionalMaxPooling, volumetric)
