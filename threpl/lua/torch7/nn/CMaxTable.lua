-- nn.CMaxTable()
-- The elementwise maximum of a table of tensors. A tie goes to the first.

local minmax = require 'nn.support.minmax'

local CMaxTable = torch.class('nn.CMaxTable', 'nn.Module')

minmax.acrossTable(CMaxTable, 'max', 'gt')
