-- nn.Max([dimension], [nInputDims])
-- The maximum along a dimension, by default the first.

local minmax = require 'nn.support.minmax'

local Max = torch.class('nn.Max', 'nn.Module')

minmax.alongDimension(Max, 'max')
