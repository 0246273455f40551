-- nn.ConcatTable()
-- Gives its input to each module, and returns the table of their outputs.

local branches = require 'nn.support.parallel_containers'

local ConcatTable, parent = torch.class('nn.ConcatTable', 'nn.Container')

function ConcatTable:__init()
   parent.__init(self)
   self.output = {}
end

branches.define(ConcatTable, { join = branches.listOutputs, divide = branches.listed })
