-- The layers that give one number for each pair of rows in a table of two tensors.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local kernels = require('threpl.call').service('kernels.distances')

local pairing = {}

function pairing.init(self)
   nn.Module.__init(self)
   self.gradInput = { torch.Tensor(), torch.Tensor() }
end

--- A `clearState` for the layers whose gradInput Torch7 does not make again once it is cleared.
function pairing.clearState(self)
   self.gradInput = { self.output.new(), self.output.new() }
   return nn.utils.clear(self, 'output')
end

--- Gives a class the passes of a function in `kernels/distances.py`, which also gets `self.norm`.
function pairing.define(class, name)
   local forward, backward = kernels[name], kernels[name .. '_backward']

   function class:updateOutput(input)
      local a, b = expect.pair(self, input)
      forward(self.output:resize(expect.like(self, a, self.output):dim() == 1 and 1 or a:size(1)), a, b, self.norm)
      return self.output
   end

   function class:updateGradInput(input, gradOutput)
      local a, b = expect.pair(self, input)
      local gradInput = buffers.gradInputs(self, { a, a })
      backward(gradInput[1], gradInput[2], expect.tensor(self, gradOutput, 'gradOutput'), a, b, self.norm, torch._gen)
      gradInput[2]:resizeAs(b)
      return gradInput
   end
end

return pairing
