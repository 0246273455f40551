-- nn.PReLU([nOutputPlane])
-- A LeakyReLU that learns its slope: one for each plane, or one for all.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'

local PReLU, parent = torch.class('nn.PReLU', 'nn.Module')

function PReLU:__init(nOutputPlane)
   parent.__init(self)
   self.nOutputPlane = expect.size(self, nOutputPlane or 0, 'nOutputPlane')
   parameters.create(self, 'weight', math.max(self.nOutputPlane, 1))
   self.weight:fill(0.25)
end

activation.define(PReLU, { forward = 'learned_leaky', arguments = function(self) return self.weight end })

function PReLU:accGradParameters(input, gradOutput, scale)
   activation.kernels.learned_leaky_accumulate(self.gradWeight, gradOutput, input, scale or 1)
end
