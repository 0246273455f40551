-- nn.SpatialContrastiveNormalization([nInputPlane = 1], [kernel = torch.ones(9, 9)], [threshold = 1e-4], [thresval])
-- An nn.SpatialSubtractiveNormalization, and then an nn.SpatialDivisiveNormalization.

local nn = require 'nn'
local neighbourhood = require 'nn.support.local_normalization'

local Contrastive, parent = torch.class('nn.SpatialContrastiveNormalization', 'nn.Module')

function Contrastive:__init(nInputPlane, kernel, threshold, thresval)
   parent.__init(self)
   neighbourhood.store(self, nInputPlane, kernel)
   local centre = nn.SpatialSubtractiveNormalization(nInputPlane, self.kernel)
   local scale = nn.SpatialDivisiveNormalization(nInputPlane, self.kernel, threshold, thresval)
   self.threshold, self.thresval = scale.threshold, scale.thresval
   self.normalizer = nn.Sequential():add(centre):add(scale)
end

function Contrastive:updateOutput(input)
   self.output = self.normalizer:updateOutput(input)
   return self.output
end

function Contrastive:updateGradInput(input, gradOutput)
   self.gradInput = self.normalizer:updateGradInput(input, gradOutput)
   return self.gradInput
end

function Contrastive:clearState()
   self.normalizer:clearState()
   return parent.clearState(self)
end
