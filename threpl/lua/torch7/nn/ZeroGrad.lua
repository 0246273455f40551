-- nn.ZeroGrad()
-- Passes on its input, and lets no gradient back.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'

local ZeroGrad = torch.class('nn.ZeroGrad', 'nn.Module')

function ZeroGrad:updateOutput(input)
   self.output = torch.isTensor(input) and buffers.typed(self, 'output', input):set(input) or input
   return self.output
end

function ZeroGrad:updateGradInput(input)
   self.gradInput = buffers.zerosLike(self.gradInput, input)
   return self.gradInput
end

ZeroGrad.clearState = nn.Identity.clearState
