-- nn.CMinTable()
-- The elementwise minimum of a table of tensors. A tie goes to the first.

local torch = require 'torch'
local extremum = require 'nn.extremum'

local CMinTable = torch.class('nn.CMinTable', 'nn.Module')

extremum.acrossTable(CMinTable, 'min', 'lt')
