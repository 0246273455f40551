-- nn.SpatialMaxUnpooling(pooling)
-- Puts each value where an nn.SpatialMaxPooling last found its maximum, and zeros elsewhere.

local torch = require 'torch'
local windows = require 'nn.windows'

local SpatialMaxUnpooling = torch.class('nn.SpatialMaxUnpooling', 'nn.Module')

require('nn.unpooling').define(SpatialMaxUnpooling, windows.spatial, 'nn.SpatialMaxPooling')
