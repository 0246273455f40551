-- nn.Min([dimension], [nInputDims])
-- The minimum along a dimension, by default the first.

local torch = require 'torch'
local extremum = require 'nn.extremum'

local Min = torch.class('nn.Min', 'nn.Module')

extremum.alongDimension(Min, 'min')
