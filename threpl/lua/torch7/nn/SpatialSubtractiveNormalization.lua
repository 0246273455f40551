-- nn.SpatialSubtractiveNormalization([nInputPlane = 1], [kernel = torch.ones(9, 9)])
-- Subtracts the weighted mean of each cell's neighbourhood in all planes. It rescales `kernel` in place.

local nn = require 'nn'
local neighbourhood = require 'nn.support.local_normalization'
local planes = require 'nn.support.planes'

local Subtractive, parent = torch.class('nn.SpatialSubtractiveNormalization', 'nn.Module')

function Subtractive:__init(nInputPlane, kernel)
   parent.__init(self)
   neighbourhood.store(self, nInputPlane, kernel)
   self.kernel:div(self.kernel:sum() * self.nInputPlane)
   self.meanestimator = neighbourhood.addSum(nn.Sequential(), self)
   -- Torch7 needs these in a saved layer.
   self.subtractor, self.divider, self.coef = nn.CSubTable(), nn.CDivTable(), torch.zeros(1, 1, 1)
end

function Subtractive:updateOutput(input)
   local coverage = neighbourhood.coverage(self, input)
   local means = neighbourhood.sum(self, self.meanestimator, input):cdiv(coverage)
   local source, result = planes.prepare(input, self.output, planes.sizes(input))
   return result:csub(source, means:expandAs(source))
end

function Subtractive:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local coverage = neighbourhood.coverage(self, input)
   planes.gradient(self, gradOutput, planes.sizes(input))
   local ofSums = torch.cdiv(neighbourhood.merge(self, gradOutput), coverage)
   return self.gradInput:csub(gradOutput, neighbourhood.spread(self.meanestimator, ofSums):expandAs(input))
end

function Subtractive:clearState() return neighbourhood.clear(self, 'meanestimator', 'subtractor', 'divider') end
