-- nn.SoftPlus([beta])
-- log(1 + exp(beta * x)) / beta of each element: a smooth ReLU.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local SoftPlus, parent = torch.class('nn.SoftPlus', 'nn.Module')

function SoftPlus:__init(beta)
   parent.__init(self)
   self.beta, self.threshold = expect.number(self, beta or 1, 'beta'), 20
end

activation.define(SoftPlus, {
   forward = 'soft_plus',
   from = 'output',
   settings = function(self) return self.beta or 1, self.threshold or 20 end,
})
