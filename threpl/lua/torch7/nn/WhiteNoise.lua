-- nn.WhiteNoise([mean], [std])
-- Adds normal noise in training, and its mean in evaluation. The defaults are 0 and 0.1.

local nn = require 'nn'
local declarations = require 'nn.support.declarations'
local expect = require 'nn.support.expect'

local WhiteNoise, parent = torch.class('nn.WhiteNoise', 'nn.Module')

function WhiteNoise:__init(...)
   parent.__init(self)
   declarations.store(self, WhiteNoise, ...)
   self.noise = torch.Tensor()
end

declarations.declare(WhiteNoise, { settings = 'mean=0 std=0.1', pytorch = 'WhiteNoise' })

function WhiteNoise:updateOutput(input)
   expect.real(self, input, self.output)
   if self.train == false then return self.output:add(input, self.mean) end
   return self.output:add(input, self.noise:resizeAs(input):normal(self.mean, self.std))
end

function WhiteNoise:updateGradInput(input, gradOutput) return self.gradInput:resizeAs(input):copy(gradOutput) end

function WhiteNoise:clearState() return parent.clearState(nn.utils.clear(self, 'noise')) end

function WhiteNoise:__tostring__() return string.format('%s mean: %f, std: %f', torch.type(self), self.mean, self.std) end
