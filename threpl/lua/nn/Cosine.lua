-- nn.Cosine(inputSize, outputSize)
-- The cosine of the angle between the input and each of outputSize learned vectors.

local torch = require 'torch'
local centres = require 'nn.centres'
local expect = require 'nn.expect'
local parameters = require 'nn.parameters'

local Cosine, parent = torch.class('nn.Cosine', 'nn.Module')

function Cosine:__init(inputSize, outputSize)
   parent.__init(self)
   parameters.create(self, 'weight', expect.size(self, outputSize, 'outputSize'),
      expect.size(self, inputSize, 'inputSize'))
   self:reset()
end

centres.define(Cosine, 'cosines', 2)
