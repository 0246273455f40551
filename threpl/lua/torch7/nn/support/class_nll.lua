-- What ClassNLLCriterion and SpatialClassNLLCriterion share.

local expect = require 'nn.support.expect'
local loss = require 'nn.support.criterions'
local kernels = require('threpl.call').service('kernels.classification')

local likelihood = { NOTHING_IGNORED = -100 }

function likelihood.init(self, weights, sizeAverage)
   loss.init(self, sizeAverage, weights)
   -- Torch7 expects these in a criterion that it loads.
   self.output_tensor, self.total_weight_tensor, self.target = torch.zeros(1), torch.ones(1), torch.LongTensor { 0 }
end

function likelihood.define(class, isSpatial)
   local function settings(self, target)
      local ignored = self.ignoreIndex or likelihood.NOTHING_IGNORED
      return loss.labels(self, target), self.weights, self.sizeAverage ~= false, ignored, isSpatial
   end

   function class:updateOutput(input, target)
      local value, weight = kernels.nll(expect.real(self, input), settings(self, target))
      self.output = value
      if self.total_weight_tensor then self.total_weight_tensor[1] = weight end
      return value, weight
   end

   function class:updateGradInput(input, target)
      kernels.nll_backward(self.gradInput:resizeAs(expect.real(self, input, self.gradInput)), settings(self, target))
      return self.gradInput
   end
end

return likelihood
