-- nn.Padding(dim, pad, [nInputDim], [value], [index])
-- Inserts |pad| slices of a value, by default 0: at the end of a dimension, or at its start if pad is negative.
-- With index, they go index - 1 slices further in.

local expect = require 'nn.support.expect'

local Padding, parent = torch.class('nn.Padding', 'nn.Module')

function Padding:__init(dim, pad, nInputDim, value, index)
   parent.__init(self)
   self.dim, self.pad = dim, pad
   self.nInputDim, self.value, self.index, self.outputSize = nInputDim, value or 0, index or 1, torch.LongStorage()
end

local function dimensionOf(self, input)
   local isBatch = self.nInputDim and expect.tensor(self, input):dim() ~= self.nInputDim
   return expect.dimension(self, input, self.dim + (isBatch and 1 or 0))
end

--- Calls `f(plainPart, paddedPart)` for what lies before the padding, and for what lies after it.
local function eachSide(self, plain, padded, f)
   local dim, inset = dimensionOf(self, plain), self.index - 1
   local size = plain:size(dim)
   local before = self.pad > 0 and size - inset or inset
   if before > 0 then f(plain:narrow(dim, 1, before), padded:narrow(dim, 1, before)) end
   if before < size then
      local rest = size - before
      f(plain:narrow(dim, before + 1, rest), padded:narrow(dim, before + math.abs(self.pad) + 1, rest))
   end
end

function Padding:updateOutput(input)
   local dim, sizes = dimensionOf(self, input), input:size()
   sizes[dim] = sizes[dim] + math.abs(self.pad)
   eachSide(self, input, self.output:resize(sizes):fill(self.value), function(from, to) to:copy(from) end)
   return self.output
end

function Padding:updateGradInput(input, gradOutput)
   local gradInput = self.gradInput:resize(expect.tensor(self, input):size())
   eachSide(self, gradInput, expect.gradient(self, gradOutput), function(to, from) to:copy(from) end)
   return gradInput
end

expect.settings(Padding, { dim = 'the dimension', pad = 'pad' })
