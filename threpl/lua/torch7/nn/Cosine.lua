-- nn.Cosine(inputSize, outputSize)
-- The cosine of the angle between the input and each of outputSize learned vectors.

local distances = require 'nn.support.distances'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'

local Cosine, parent = torch.class('nn.Cosine', 'nn.Module')

function Cosine:__init(inputSize, outputSize)
   parent.__init(self)
   parameters.create(
      self,
      'weight',
      expect.size(self, outputSize, 'outputSize'),
      expect.size(self, inputSize, 'inputSize')
   )
   self:reset()
end

distances.define(Cosine, 'cosines', 2)
