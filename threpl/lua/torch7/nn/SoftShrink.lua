-- nn.SoftShrink([lambda])
-- Moves each element towards 0 by up to lambda. The default is 0.5.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local SoftShrink, parent = torch.class('nn.SoftShrink', 'nn.Module')

function SoftShrink:__init(lambda)
   parent.__init(self)
   self.lambda = expect.number(self, lambda or 0.5, 'lambda')
end

activation.define(SoftShrink, {
   forward = 'soft_shrink',
   backward = 'shrink_backward',
   settings = function(self) return self.lambda end,
})
