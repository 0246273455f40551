-- nn.TemporalSubSampling(inputFrameSize, kW, [dW])
-- Sums each run of frames, and applies a learnt weight and bias for each feature.

local windows = require 'nn.support.windows'

local TemporalSubSampling = torch.class('nn.TemporalSubSampling', 'nn.Module')

require('nn.support.subsampling').define(TemporalSubSampling, windows.temporal, 'inputFrameSize')
