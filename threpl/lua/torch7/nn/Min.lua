-- nn.Min([dimension], [nInputDims])
-- The minimum along a dimension, by default the first.

local minmax = require 'nn.support.minmax'

local Min = torch.class('nn.Min', 'nn.Module')

minmax.alongDimension(Min, 'min')
