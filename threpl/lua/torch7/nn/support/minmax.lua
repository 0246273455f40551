-- The layers that keep the largest or the smallest of several values.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local minmax = {}

--- Gives a class what nn.Max has. `method` is 'max' or 'min'.
function minmax.alongDimension(class, method)
   function class:__init(dimension, nInputDims)
      nn.Module.__init(self)
      self.dimension, self.nInputDims = expect.number(self, dimension or 1, 'the dimension'), nInputDims
   end

   function class:updateOutput(input)
      local dim = expect.dimension(self, expect.like(self, input, self.output), self.dimension, self.nInputDims)
      local values = buffers.typed(self, '_output', input)
      local wanted = expect.indexClass(input)
      self._indices = getmetatable(self._indices) == wanted and self._indices or wanted.new()
      torch[method](values, self._indices, input, dim)
      return self.output:set(input:dim() > 1 and values:select(dim, 1) or values)
   end

   function class:updateGradInput(input, gradOutput)
      local dim = expect.dimension(self, input, self.dimension, self.nInputDims)
      local gradient = expect.gradient(self, gradOutput):contiguous():view(self._indices:size())
      return self.gradInput:resizeAs(input):zero():scatter(dim, self._indices, gradient)
   end

   function class:type(typeName, cache)
      if typeName then self._indices = nil end
      return nn.Module.type(self, typeName, cache)
   end

   function class:clearState() return nn.utils.clear(self, 'output', 'gradInput', '_output', '_indices') end
end

--- Gives a class what nn.CMaxTable has. `method` is 'max' or 'min', and `beats` the comparison that wins.
function minmax.acrossTable(class, method, beats)
   local winners = method .. 'Idx'

   function class:__init()
      nn.Module.__init(self)
      self.gradInput, self.mask, self[winners] = {}, torch.Tensor(), torch.Tensor()
      self[method .. 'Vals'], self.gradMaxVals = torch.Tensor(), torch.Tensor() -- for Torch7, when it loads this layer
   end

   function class:updateOutput(input)
      local output, mask = self.output, buffers.typed(self, 'mask', self.output)
      output:resizeAs(expect.like(self, expect.list(self, input)[1], output)):copy(input[1])
      self[winners]:resizeAs(output):fill(1)
      for i = 2, #input do
         self[winners]:cmax(mask[beats](mask, input[i], output):mul(i))
         output['c' .. method](output, input[i])
      end
      return output
   end

   function class:updateGradInput(input, gradOutput)
      for i, gradient in ipairs(buffers.gradInputs(self, input)) do
         gradient:copy(gradOutput):maskedFill(self[winners]:ne(i), 0)
      end
      return self.gradInput
   end

   function class:clearState() return nn.utils.clear(self, 'output', 'gradInput', 'mask', winners) end
end

return minmax
