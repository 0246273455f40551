-- nn.SpatialFractionalMaxPooling(poolSizeW, poolSizeH, outW, outH)
-- Maxima over windows at random, nearly even steps. If `outW` and `outH` are below 1, they are
-- fractions of the input's size.

local SpatialFractionalMaxPooling = torch.class('nn.SpatialFractionalMaxPooling', 'nn.Module')

require('nn.support.fractional_pooling').define(SpatialFractionalMaxPooling, require('nn.support.windows').spatial)
