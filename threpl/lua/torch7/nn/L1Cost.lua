-- nn.L1Cost()
-- The sum of the input's absolute values. It takes no target.

local expect = require 'nn.support.expect'

local L1Cost = torch.class('nn.L1Cost', 'nn.Criterion')

function L1Cost:updateOutput(input)
   self.output = expect.real(self, input):norm(1)
   return self.output
end

function L1Cost:updateGradInput(input) return self.gradInput:sign(expect.real(self, input, self.gradInput)) end
