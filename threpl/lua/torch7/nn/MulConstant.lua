-- nn.MulConstant(constant, [inplace])
-- Multiplies by a number. In place, the backward pass restores the input.

local expect = require 'nn.support.expect'

local MulConstant, parent = torch.class('nn.MulConstant', 'nn.Module')

function MulConstant:__init(constant, inplace)
   parent.__init(self)
   self.constant_scalar = expect.number(self, constant, 'the constant')
   self.inplace = expect.flag(self, inplace, 'the in-place flag')
end

local function scaled(self, result, source, role)
   expect.like(self, source, result, role)
   if self.inplace then result:set(source) end
   return result:mul(source, self.constant_scalar)
end

function MulConstant:updateOutput(input) return scaled(self, self.output, input) end

function MulConstant:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   if self.inplace then expect.tensor(self, input):div(self.constant_scalar) end
   return scaled(self, self.gradInput, gradOutput, 'gradOutput')
end
