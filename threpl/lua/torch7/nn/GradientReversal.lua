-- nn.GradientReversal([lambda])
-- Passes its input on, and multiplies the gradient by -lambda. The default is 1.

local expect = require 'nn.support.expect'

local GradientReversal, parent = torch.class('nn.GradientReversal', 'nn.Module')

GradientReversal.__version = 2

function GradientReversal:__init(lambda)
   parent.__init(self)
   self:setLambda(lambda or 1)
end

--- Changes the factor.
function GradientReversal:setLambda(lambda) self.lambda = expect.number(self, lambda, 'lambda') end

function GradientReversal:updateOutput(input) return self.output:set(expect.like(self, input, self.output)) end

function GradientReversal:updateGradInput(_, gradOutput)
   return self.gradInput:mul(expect.like(self, gradOutput, self.gradInput, 'gradOutput'), -self.lambda)
end
