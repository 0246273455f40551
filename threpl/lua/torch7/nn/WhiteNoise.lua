-- nn.WhiteNoise([mean], [std])
-- Adds normal noise in training, and its mean in evaluation. The defaults are 0 and 0.1.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local WhiteNoise, parent = torch.class('nn.WhiteNoise', 'nn.Module')

function WhiteNoise:__init(mean, std)
   parent.__init(self)
   self.mean, self.std = expect.number(self, mean or 0, 'mean'), expect.number(self, std or 0.1, 'std')
   self.noise = torch.Tensor()
end

function WhiteNoise:updateOutput(input)
   expect.real(self, input, self.output)
   if self.train == false then return self.output:add(input, self.mean) end
   return self.output:add(input, self.noise:resizeAs(input):normal(self.mean, self.std))
end

function WhiteNoise:updateGradInput(input, gradOutput) return self.gradInput:resizeAs(input):copy(gradOutput) end

function WhiteNoise:clearState() return parent.clearState(nn.utils.clear(self, 'noise')) end

function WhiteNoise:__tostring__() return string.format('%s mean: %f, std: %f', torch.type(self), self.mean, self.std) end
