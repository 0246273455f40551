-- nn.SpatialMaxUnpooling(pooling)
-- Puts each value where an nn.SpatialMaxPooling last found its maximum, and zeros elsewhere.

local windows = require 'nn.support.windows'

local SpatialMaxUnpooling = torch.class('nn.SpatialMaxUnpooling', 'nn.Module')

require('nn.support.unpooling').define(SpatialMaxUnpooling, windows.spatial, 'nn.SpatialMaxPooling')
