-- nn.SpatialSubSampling(nInputPlane, kW, kH, [dW], [dH])
-- Sums each window, and applies a learnt weight and bias for each plane.

local windows = require 'nn.support.windows'

local SpatialSubSampling = torch.class('nn.SpatialSubSampling', 'nn.Module')

require('nn.support.subsampling').define(SpatialSubSampling, windows.spatial, 'nInputPlane')
