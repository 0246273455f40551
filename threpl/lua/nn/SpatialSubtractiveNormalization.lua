-- nn.SpatialSubtractiveNormalization([nInputPlane = 1], [kernel = torch.ones(9, 9)])
-- Subtracts the weighted mean of each cell's neighbourhood in all planes. It rescales `kernel` in place.

local torch = require 'torch'
local nn = require 'nn'
local neighbourhood = require 'nn.neighbourhood'
local planes = require 'nn.planes'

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
   local source, result = planes.prepare(input, self.output, planes.sizes(input))
   return result:addcdiv(source, -1, self.meanestimator:updateOutput(source), coverage)
end

function Subtractive:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   planes.gradient(self, gradOutput, planes.sizes(neighbourhood.coverage(self, input)))
   return self.gradInput:add(gradOutput, -1, neighbourhood.backward(self, self.meanestimator, input, gradOutput))
end

function Subtractive:clearState()
   return neighbourhood.clear(self, 'meanestimator', 'subtractor', 'divider')
end
