-- nn.SpatialLogSoftMax()
-- A LogSoftMax over the planes, at each pixel.

local activation = require 'nn.support.activation'

local SpatialLogSoftMax = torch.class('nn.SpatialLogSoftMax', 'nn.Module')

activation.define(SpatialLogSoftMax, { forward = 'log_soft_max', from = 'output' })
