-- nn.CSubTable()
-- The first tensor of a table less the second.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local CSubTable, parent = torch.class('nn.CSubTable', 'nn.Module')

function CSubTable:__init()
   parent.__init(self)
   self.gradInput = {}
end

function CSubTable:updateOutput(input)
   local a, b = expect.pair(self, input)
   return self.output:add(expect.like(self, a, self.output), -1, b)
end

function CSubTable:updateGradInput(input, gradOutput)
   local gradInput = buffers.gradInputs(self, { expect.pair(self, input) })
   gradInput[1]:copy(gradOutput)
   gradInput[2]:copy(gradOutput):neg()
   return gradInput
end
