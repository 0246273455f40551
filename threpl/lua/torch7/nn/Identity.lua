-- nn.Identity()
-- Passes on its input, which may be a tensor or a table, without copying it.

local nn = require 'nn'

local Identity = torch.class('nn.Identity', 'nn.Module')

function Identity:updateOutput(input)
   self.output = input
   return input
end

function Identity:updateGradInput(_, gradOutput)
   self.gradInput = gradOutput
   return gradOutput
end

function Identity:clearState() return nn.utils.release(self, 'output', 'gradInput') end
