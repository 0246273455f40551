-- nn.Euclidean(inputSize, outputSize)
-- The distance from the input to each of outputSize learned points.

local torch = require 'torch'
local centres = require 'nn.centres'
local expect = require 'nn.expect'
local parameters = require 'nn.parameters'

local Euclidean, parent = torch.class('nn.Euclidean', 'nn.Module')

function Euclidean:__init(inputSize, outputSize)
   parent.__init(self)
   parameters.create(self, 'weight', expect.size(self, inputSize, 'inputSize'),
      expect.size(self, outputSize, 'outputSize'))
   self.fastBackward = true
   self:reset()
end

centres.define(Euclidean, 'euclidean', 1)
