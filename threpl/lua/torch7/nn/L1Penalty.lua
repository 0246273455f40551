-- nn.L1Penalty(l1weight, [sizeAverage], [provideOutput])
-- Passes its input on, and adds the gradient of a weighted L1 norm, whose value it keeps in `loss`.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local L1Penalty, parent = torch.class('nn.L1Penalty', 'nn.Module')

function L1Penalty:__init(l1weight, sizeAverage, provideOutput)
   parent.__init(self)
   self.l1weight = l1weight
   self.sizeAverage, self.provideOutput = sizeAverage or false, provideOutput ~= false
end

local function strength(self, input) return self.l1weight / (self.sizeAverage and input:nElement() or 1) end

function L1Penalty:updateOutput(input)
   self.loss, self.output = expect.real(self, input):norm(1) * strength(self, input), input
   return input
end

function L1Penalty:updateGradInput(input, gradOutput)
   local gradInput = self.gradInput:sign(expect.real(self, input, self.gradInput)):mul(strength(self, input))
   return self.provideOutput ~= false and gradInput:add(gradOutput) or gradInput
end

L1Penalty.clearState = nn.Identity.clearState

expect.settings(L1Penalty, { l1weight = 'l1weight' })
