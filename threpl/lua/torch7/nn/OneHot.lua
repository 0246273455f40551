-- nn.OneHot(outputSize)
-- Turns a number from 1 to outputSize, or each in a tensor of any type, into a vector that is 1 there and 0 elsewhere.

local expect = require 'nn.support.expect'

local OneHot, parent = torch.class('nn.OneHot', 'nn.Module')

function OneHot:__init(outputSize)
   parent.__init(self)
   self.outputSize = outputSize
end

function OneHot:updateOutput(input)
   local isNumber = type(input) == 'number'
   local numbers = isNumber and torch.LongTensor { input } or expect.tensor(self, input):long():contiguous()
   local sizes = isNumber and {} or input:size():totable()
   sizes[#sizes + 1] = self.outputSize
   local rows = self.output:resize(unpack(sizes)):zero():view(-1, self.outputSize)
   rows:scatter(2, expect.indices(self, numbers, self.outputSize):view(-1, 1), 1)
   return self.output
end

function OneHot:updateGradInput(input)
   return type(input) == 'number' and 0 or self.gradInput:resize(expect.tensor(self, input):size()):zero()
end

expect.settings(OneHot, { outputSize = 'outputSize' })
