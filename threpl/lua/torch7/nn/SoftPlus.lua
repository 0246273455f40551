-- nn.SoftPlus([beta])
-- log(1 + exp(beta * x)) / beta of each element: a smooth ReLU.

local activation = require 'nn.support.activation'
local declarations = require 'nn.support.declarations'

local SoftPlus, parent = torch.class('nn.SoftPlus', 'nn.Module')

function SoftPlus:__init(beta)
   parent.__init(self)
   declarations.store(self, SoftPlus, beta) -- the threshold is no argument
end

activation.define(SoftPlus, {
   settings = 'beta=1 threshold=20',
   forward = 'soft_plus',
   from = 'output',
   thnn = true,
   pytorch = 'nn.Softplus',
})
