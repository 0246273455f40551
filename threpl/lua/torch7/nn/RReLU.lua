-- nn.RReLU([lower], [upper], [inplace])
-- A LeakyReLU whose slopes are drawn from a range in training, and are its middle in evaluation.

local nn = require 'nn'
local activation = require 'nn.support.activation'
local declarations = require 'nn.support.declarations'
local expect = require 'nn.support.expect'

local RReLU, parent = torch.class('nn.RReLU', 'nn.Module')

local kernels = activation.kernels

function RReLU:__init(lower, upper, inplace)
   parent.__init(self)
   declarations.store(self, RReLU, lower or 1 / 8, upper or 1 / 3)
   if self.lower < 0 or self.lower > self.upper then expect.fail(self, 'expected 0 <= lower <= upper') end
   self.noise, self.train, self.inplace = torch.Tensor(), true, inplace or false
end

activation.define(RReLU, {
   settings = 'lower upper inplace',
   pytorch = 'nn.RReLU',
   arguments = function(self) return self, (self.lower + self.upper) / 2 end,
   forward = function(output, input, self, middle)
      if not self.train then return kernels.leaky(output, input, middle) end
      kernels.random_leaky(output, input, self.noise:resizeAs(input), self.lower, self.upper, torch._gen)
   end,
   backward = function(gradInput, gradOutput, input, self, middle)
      if not self.train then return kernels.leaky_backward(gradInput, gradOutput, input, middle) end
      gradInput:cmul(self.noise, gradOutput)
   end,
})

function RReLU:clearState() return parent.clearState(nn.utils.clear(self, 'noise')) end

function RReLU:__tostring__() return string.format('%s (l:%f, u:%f)', torch.type(self), self.lower, self.upper) end
