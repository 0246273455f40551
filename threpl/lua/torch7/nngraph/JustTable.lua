-- nngraph.JustTable()
-- Puts its input in a table of one.

local JustTable, parent = torch.class('nngraph.JustTable', 'nn.Module')

function JustTable:__init()
   parent.__init(self)
   self.output = {}
end

function JustTable:updateOutput(input)
   self.output = { input }
   return self.output
end

function JustTable:updateGradInput(_, gradOutput)
   self.gradInput = gradOutput[1]
   return gradOutput[1]
end

JustTable.clearState = require('nngraph').JustElement.clearState
