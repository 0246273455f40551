-- nn.CMinTable()
-- The elementwise minimum of a table of tensors. A tie goes to the first.

local minmax = require 'nn.support.minmax'

local CMinTable = torch.class('nn.CMinTable', 'nn.Module')

minmax.acrossTable(CMinTable, 'min', 'lt')
