-- The passes of nn.MM and nn.MV.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local products = {}

--- A matrix, or each one of a batch, transposed if `wanted`.
function products.flipped(x, wanted) return wanted and x:transpose(x:dim() - 1, x:dim()) or x end
local flipped = products.flipped

local function multiply(result, a, b) return a:dim() == 2 and result:mm(a, b) or result:bmm(a, b) end

--- `factors(self, a, b)` views the two inputs, or their gradients, as the matrices to multiply.
--- With `dropsColumn`, the product's last dimension, of size 1, is left out of the output.
function products.define(class, factors, dropsColumn)
   local function checked(self, input)
      expect.list(self, input, 2)
      local a, b = factors(self, expect.like(self, input[1], self.output), expect.like(self, input[2], self.output))
      local rank = a:dim()
      if b:size(rank - 1) ~= a:size(rank) or rank == 3 and a:size(1) ~= b:size(1) then
         expect.fail(self, 'size mismatch: cannot multiply %s by %s', expect.shape(a), expect.shape(b))
      end
      local sizes = a:size()
      sizes[rank] = b:size(rank)
      return a, b, sizes
   end

   function class:updateOutput(input)
      local a, b, sizes = checked(self, input)
      multiply(self.output:resize(sizes), a, b)
      return dropsColumn and self.output:resize(sizes:resize(#sizes - 1)) or self.output
   end

   function class:updateGradInput(input, gradOutput)
      local a, b, sizes = checked(self, input)
      local gradient = expect.gradient(self, gradOutput):contiguous():view(sizes)
      local ofA, ofB = factors(self, unpack(buffers.gradInputs(self, input)))
      multiply(ofA, gradient, flipped(b, true))
      multiply(ofB, flipped(a, true), gradient)
      return self.gradInput
   end
end

return products
