-- nn.CAddTensorTable()
-- Adds one tensor to each of a table of them: `{v, {a, b}}` gives `{v + a, v + b}`.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local CAddTensorTable, parent = torch.class('nn.CAddTensorTable', 'nn.Module')

function CAddTensorTable:__init()
   parent.__init(self)
   self.gradInput = {}
end

local function operands(self, input)
   return expect.tensor(self, expect.list(self, input, 2)[1]), expect.list(self, input[2], nil, 'second input')
end

function CAddTensorTable:updateOutput(input)
   local shared, terms = operands(self, input)
   self.output = {}
   for i, term in ipairs(terms) do
      self.output[i] = torch.add(expect.pair(self, { shared, term }))
   end
   return self.output
end

function CAddTensorTable:updateGradInput(input, gradOutput)
   local shared, terms = operands(self, input)
   self.gradInput = nn.utils.recursiveResizeAs(self.gradInput, { shared, terms })
   local total = self.gradInput[1]:zero()
   for i, gradient in ipairs(expect.list(self, gradOutput, #terms, 'gradOutput')) do
      total:add(self.gradInput[2][i]:copy(gradient))
   end
   return self.gradInput
end
