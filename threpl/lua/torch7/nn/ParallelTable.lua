-- nn.ParallelTable()
-- Gives each entry of its input to the module at that position, and returns the table of their outputs.

local branches = require 'nn.support.parallel_containers'

local ParallelTable, parent = torch.class('nn.ParallelTable', 'nn.Container')

function ParallelTable:__init()
   parent.__init(self)
   self.output, self.gradInput = {}, {}
end

branches.define(ParallelTable, {
   feed = branches.ownEntry,
   join = branches.listOutputs,
   divide = branches.listed,
   take = branches.listGradient,
})
