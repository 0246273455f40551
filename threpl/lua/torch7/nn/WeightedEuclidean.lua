-- nn.WeightedEuclidean(inputSize, outputSize)
-- The distance from the input to each of outputSize learned points, each with a learned scale for every feature.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local kernels = require('threpl.call').service('kernels.distances')

local WeightedEuclidean, parent = torch.class('nn.WeightedEuclidean', 'nn.Module')

function WeightedEuclidean:__init(inputSize, outputSize)
   parent.__init(self)
   inputSize, outputSize = expect.size(self, inputSize, 'inputSize'), expect.size(self, outputSize, 'outputSize')
   for _, name in ipairs { 'weight', 'diagCov' } do
      parameters.create(self, name, inputSize, outputSize)
   end
   self:reset()
end

function WeightedEuclidean:reset(stdv)
   self.diagCov:fill(1)
   return parameters.draw(self, stdv, self.weight:size(1))
end

function WeightedEuclidean:parameters() return { self.weight, self.diagCov }, { self.gradWeight, self.gradDiagCov } end

local function operands(self, input)
   expect.rows(self, input, self.weight:size(1))
   return input, self.weight, self.diagCov
end

function WeightedEuclidean:updateOutput(input)
   local sizes = operands(self, input):size()
   sizes[#sizes] = self.weight:size(2)
   kernels.scaled(self.output:resize(sizes), operands(self, input))
   return self.output
end

function WeightedEuclidean:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local gradient = buffers.spareGradient(self, expect.tensor(self, gradOutput, 'gradOutput'))
   kernels.scaled_backward(self.gradInput:resizeAs(input), gradient, operands(self, input))
   return self.gradInput
end

function WeightedEuclidean:accGradParameters(input, gradOutput, scale)
   kernels.scaled_accumulate(
      self.gradWeight,
      self.gradDiagCov,
      scale or 1,
      buffers.sparedGradient(self, expect.tensor(self, gradOutput, 'gradOutput')),
      operands(self, input)
   )
end

WeightedEuclidean.accUpdateGradParameters = parameters.step
