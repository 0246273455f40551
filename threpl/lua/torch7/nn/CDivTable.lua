-- nn.CDivTable()
-- The first tensor of a table divided, element by element, by the second.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local CDivTable, parent = torch.class('nn.CDivTable', 'nn.Module')

function CDivTable:__init()
   parent.__init(self)
   self.gradInput = {}
end

function CDivTable:updateOutput(input)
   local a, b = expect.pair(self, input)
   return self.output:cdiv(expect.like(self, a, self.output), b)
end

function CDivTable:updateGradInput(input, gradOutput)
   local ofTop, ofBottom = unpack(buffers.gradInputs(self, { expect.pair(self, input) }))
   ofBottom:copy(ofTop:copy(gradOutput):cdiv(input[2])):cdiv(input[2]):cmul(input[1]):neg()
   return self.gradInput
end
