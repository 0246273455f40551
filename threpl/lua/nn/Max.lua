-- nn.Max([dimension], [nInputDims])
-- The maximum along a dimension, by default the first.

local torch = require 'torch'
local extremum = require 'nn.extremum'

local Max = torch.class('nn.Max', 'nn.Module')

extremum.alongDimension(Max, 'max')
