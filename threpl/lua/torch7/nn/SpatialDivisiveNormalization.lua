-- nn.SpatialDivisiveNormalization([nInputPlane = 1], [kernel = torch.ones(9, 9)], [threshold = 1e-4], [thresval])
-- Divides by the weighted root mean square of each cell's neighbourhood in all planes, or by
-- `thresval` where that is not above `threshold`. It rescales `kernel` in place.

local nn = require 'nn'
local neighbourhood = require 'nn.support.local_normalization'
local planes = require 'nn.support.planes'

local Divisive, parent = torch.class('nn.SpatialDivisiveNormalization', 'nn.Module')

function Divisive:__init(nInputPlane, kernel, threshold, thresval)
   parent.__init(self)
   neighbourhood.store(self, nInputPlane, kernel)
   self.threshold, self.thresval = threshold or 1e-4, thresval or threshold or 1e-4
   -- A 1-D kernel is applied twice.
   self.kernel:div(self.kernel:sum() * self.nInputPlane ^ (self.kernel:dim() / 2))
   self.meanestimator = neighbourhood.addSum(nn.Sequential(), self)
   self.stdestimator = neighbourhood.addSum(nn.Sequential():add(nn.Square()), self):add(nn.Sqrt())
   self.thresholder = nn.Threshold(self.threshold, self.thresval)
   -- Torch7 needs these in a saved layer.
   self.normalizer, self.divider, self.coef = nn.CDivTable(), nn.CDivTable(), torch.zeros(1, 1, 1)
end

function Divisive:updateOutput(input)
   local coverage = neighbourhood.coverage(self, input)
   local squares = self.stdestimator:get(1):updateOutput(input)
   self._roots = neighbourhood.sum(self, self.stdestimator, squares):sqrt()
   self.adjustedstds = (self.adjustedstds or input.new()):cdiv(self._roots, coverage)
   local source, result = planes.prepare(input, self.output, planes.sizes(input))
   return result:cdiv(source, self.thresholder:updateOutput(self.adjustedstds):expandAs(source))
end

function Divisive:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local coverage = neighbourhood.coverage(self, input)
   planes.gradient(self, gradOutput, planes.sizes(input))
   if not (self._roots and self._roots:isSameSizeAs(coverage)) then self:updateOutput(input) end
   local divisor = self.thresholder.output
   local direct = self.gradInput:cdiv(gradOutput, divisor:expandAs(input))
   local ofDivisor = neighbourhood.merge(self, torch.cmul(direct, input)):cdiv(divisor)
   -- The root's slope is halved and the square's doubled, which cancel. Where the root is 0, nothing flows back.
   local ofSums = self.thresholder:updateGradInput(self.adjustedstds, ofDivisor):cdiv(coverage):cdiv(self._roots)
   ofSums:maskedFill(self._roots:eq(0), 0)
   return direct:addcmul(-1, input, neighbourhood.spread(self.stdestimator, ofSums):expandAs(input))
end

function Divisive:clearState()
   return neighbourhood.clear(self, 'meanestimator', 'stdestimator', 'thresholder', 'normalizer', 'divider')
end
