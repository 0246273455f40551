-- nn.Euclidean(inputSize, outputSize)
-- The distance from the input to each of outputSize learned points.

local distances = require 'nn.support.distances'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'

local Euclidean, parent = torch.class('nn.Euclidean', 'nn.Module')

function Euclidean:__init(inputSize, outputSize)
   parent.__init(self)
   parameters.create(
      self,
      'weight',
      expect.size(self, inputSize, 'inputSize'),
      expect.size(self, outputSize, 'outputSize')
   )
   self.fastBackward = true
   self:reset()
end

distances.define(Euclidean, 'euclidean', 1)
