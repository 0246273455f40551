-- nn.PrintSize([prefix])
-- Passes on its input and its gradient, and prints their sizes. A table is printed whole.

local nn = require 'nn'

local PrintSize, parent = torch.class('nn.PrintSize', 'nn.Module')

function PrintSize:__init(prefix)
   parent.__init(self)
   self.prefix = prefix or 'PrintSize'
end

local function report(self, role, value)
   print(self.prefix .. ':' .. role .. '\n', torch.isTensor(value) and value:size() or value or 'missing size')
   return value
end

function PrintSize:updateOutput(input) return nn.Identity.updateOutput(self, report(self, 'input', input)) end

function PrintSize:updateGradInput(input, gradOutput)
   return nn.Identity.updateGradInput(self, input, report(self, 'gradOutput', gradOutput))
end

PrintSize.clearState = nn.Identity.clearState
