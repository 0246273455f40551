-- Stretching a parameter over an input.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local broadcast = {}

local function stretches(value, x)
   for dim = 1, x:dim() do
      if value:size(dim) ~= 1 and value:size(dim) ~= x:size(dim) then return false end
   end
   return true
end

--- `value` with the rank of `x`: it matches all of `x`, or stretches along its dimensions of size 1,
--- or matches each sample of a batch.
local function aligned(layer, value, x)
   local count = value:nElement()
   if count == x:nElement() then return value:contiguous():viewAs(x) end
   if value:dim() == x:dim() and stretches(value, x) then return value end
   local sizes = x:size()
   if count == 1 then return value:view(sizes:fill(1)) end
   if count * sizes[1] ~= x:nElement() then
      expect.fail(layer, 'size mismatch: %s does not stretch over an input of %s', expect.shape(value), expect.shape(x))
   end
   sizes[1] = 1
   return value:contiguous():view(sizes)
end

--- A view of `value` at the size of `x`.
function broadcast.over(layer, value, x) return aligned(layer, value, expect.like(layer, x, value)):expandAs(x) end

--- Adds `scale * terms` to a parameter's gradient, summing wherever the parameter was stretched.
function broadcast.accumulate(layer, gradient, terms, scale)
   local shape = aligned(layer, gradient, terms)
   for dim = 1, terms:dim() do
      if shape:size(dim) < terms:size(dim) then terms = terms:sum(dim) end
   end
   gradient:add(scale or 1, terms)
end

--- Gives a class the passes of adding its `bias`.
function broadcast.defineSum(class)
   function class:updateOutput(input) return self.output:add(input, broadcast.over(self, self.bias, input)) end

   function class:updateGradInput(input, gradOutput)
      if self.gradInput then return self.gradInput:resizeAs(input):copy(gradOutput) end
   end

   function class:accGradParameters(input, gradOutput, scale)
      if not gradOutput:isSameSizeAs(input) then gradOutput = gradOutput:contiguous():viewAs(input) end
      broadcast.accumulate(self, self.gradBias, gradOutput, scale)
   end
end

--- Gives a class the passes of multiplying by its `weight`.
function broadcast.defineProduct(class)
   function class:updateOutput(input) return self.output:cmul(input, broadcast.over(self, self.weight, input)) end

   function class:updateGradInput(input, gradOutput)
      if self.gradInput then return self.gradInput:cmul(broadcast.over(self, self.weight, input), gradOutput) end
   end

   function class:accGradParameters(input, gradOutput, scale)
      self._repeat = self._repeat or input.new()
      broadcast.accumulate(self, self.gradWeight, self._repeat:cmul(input, gradOutput), scale)
   end

   function class:clearState() return nn.utils.clear(self, 'output', 'gradInput', '_repeat') end
end

return broadcast
