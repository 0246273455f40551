-- nn.FeatureLPPooling(width, stride, power, [batchMode])
-- The `power`-norm of each run of `width` features, which lie along the first dimension, or the second in batch mode.

local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'

local FeatureLPPooling, parent = torch.class('nn.FeatureLPPooling', 'nn.Module')

function FeatureLPPooling:__init(width, stride, power, batchMode)
   parent.__init(self)
   self.width, self.stride = planes.whole(self, width, 'the width', 1), planes.whole(self, stride, 'the stride', 1)
   self.power, self.batch_mode = power, expect.flag(self, batchMode, 'batchMode')
end

--- A view of `x` with the output's sizes, and then the features of a run.
local function runs(self, x)
   local dim = self.batch_mode and 2 or 1
   if planes.real(self, x):dim() < dim or x:size(dim) < self.width then
      expect.fail(
         self,
         'the input is too small: %s has no %d features along dimension %d',
         expect.shape(x),
         self.width,
         dim
      )
   end
   return x:unfold(dim, self.width, self.stride), x:dim() + 1
end

function FeatureLPPooling:updateOutput(input)
   local cells, last = runs(self, input)
   local sums = torch.pow(cells, self.power):sum(last):select(last, 1)
   return self.output:pow(sums, 1 / self.power)
end

function FeatureLPPooling:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local cells, last = runs(self, input)
   local output = planes.sized(self, expect.output(self), planes.sizes(cells:select(last, 1)), 'last output')
   local gradient, isFlat = planes.gradient(self, gradOutput, planes.sizes(output)), output:eq(0)
   local totals = runs(self, self.gradInput:resizeAs(input):zero())
   for i = 1, self.width do
      local slopes = torch.cdiv(cells:select(last, i), output):pow(self.power - 1):maskedFill(isFlat, 0)
      totals:select(last, i):addcmul(slopes, gradient)
   end
   return self.gradInput
end

function FeatureLPPooling:__tostring__()
   return string.format(
      '%s(w%d s%d power %g batch %d)',
      torch.type(self),
      self.width,
      self.stride,
      self.power,
      self.batch_mode and 1 or 0
   )
end

expect.settings(FeatureLPPooling, { power = 'the power' })
