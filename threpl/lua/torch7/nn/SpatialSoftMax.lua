-- nn.SpatialSoftMax()
-- A SoftMax over the planes, at each pixel.

local activation = require 'nn.support.activation'

local SpatialSoftMax = torch.class('nn.SpatialSoftMax', 'nn.Module')

activation.define(SpatialSoftMax, { forward = 'soft_max', from = 'output' })
