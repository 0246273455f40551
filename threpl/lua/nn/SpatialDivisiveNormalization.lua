-- nn.SpatialDivisiveNormalization([nInputPlane = 1], [kernel = torch.ones(9, 9)], [threshold = 1e-4], [thresval])
-- Divides by the weighted root mean square of each cell's neighbourhood in all planes, or by
-- `thresval` where that is not above `threshold`. It rescales `kernel` in place.

local torch = require 'torch'
local nn = require 'nn'
local neighbourhood = require 'nn.neighbourhood'
local planes = require 'nn.planes'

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
   self.adjustedstds = (self.adjustedstds or input.new()):resizeAs(input)
   self.adjustedstds:copy(self.stdestimator:updateOutput(input)):cdiv(coverage)
   return self.output:cdiv(input, self.thresholder:updateOutput(self.adjustedstds))
end

function Divisive:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   planes.gradient(self, gradOutput, planes.sizes(neighbourhood.coverage(self, input)))
   local divisor = self.thresholder.output
   local direct = self.gradInput:cdiv(gradOutput, divisor)
   local throughDivisor = self.thresholder:updateGradInput(self.adjustedstds, torch.cmul(direct, input):cdiv(divisor))
   return direct:add(-1, neighbourhood.backward(self, self.stdestimator, input, throughDivisor))
end

function Divisive:clearState()
   return neighbourhood.clear(self, 'meanestimator', 'stdestimator', 'thresholder', 'normalizer', 'divider')
end
