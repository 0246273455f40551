-- nn.LogSoftMax()
-- Turns scores into log-probabilities, as ClassNLLCriterion takes them.
-- The classes lie along dimension 1 of 1D and 3D input, and 2 of 2D and 4D input.

local activation = require 'nn.support.activation'

local LogSoftMax = torch.class('nn.LogSoftMax', 'nn.Module')

activation.softMax(LogSoftMax, 'log_soft_max')
