-- nn.AddConstant(constant, [inplace])
-- Adds a number, or a vector to each row. In place, the backward pass restores the input.

local broadcast = require 'nn.support.broadcast'
local expect = require 'nn.support.expect'

local AddConstant, parent = torch.class('nn.AddConstant', 'nn.Module')

function AddConstant:__init(constant, inplace)
   parent.__init(self)
   self.constant_scalar = constant
   self.inplace = expect.flag(self, inplace, 'the in-place flag')
end

local function constantFor(self, input)
   local constant = self.constant_scalar
   return torch.isTensor(constant) and broadcast.over(self, constant, input)
      or expect.number(self, constant, 'the constant')
end

function AddConstant:updateOutput(input)
   expect.like(self, input, self.output)
   if self.inplace then self.output:set(input) end
   return self.output:add(input, constantFor(self, input))
end

function AddConstant:updateGradInput(input, gradOutput)
   expect.like(self, gradOutput, self.gradInput, 'gradOutput')
   if not self.inplace then return self.gradInput:resizeAs(gradOutput):copy(gradOutput) end
   expect.tensor(self, input):csub(constantFor(self, input))
   return self.gradInput:set(gradOutput)
end
