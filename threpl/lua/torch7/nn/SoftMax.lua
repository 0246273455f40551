-- nn.SoftMax()
-- Turns scores into probabilities.
-- The classes lie along dimension 1 of 1D and 3D input, and 2 of 2D and 4D input.

local activation = require 'nn.support.activation'

local SoftMax = torch.class('nn.SoftMax', 'nn.Module')

activation.softMax(SoftMax, 'soft_max')
