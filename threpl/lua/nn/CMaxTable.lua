-- nn.CMaxTable()
-- The elementwise maximum of a table of tensors. A tie goes to the first.

local torch = require 'torch'
local extremum = require 'nn.extremum'

local CMaxTable = torch.class('nn.CMaxTable', 'nn.Module')

extremum.acrossTable(CMaxTable, 'max', 'gt')
