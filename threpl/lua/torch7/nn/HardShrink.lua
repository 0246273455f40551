-- nn.HardShrink([lambda])
-- Zeroes the elements within lambda of 0. The default is 0.5.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local HardShrink, parent = torch.class('nn.HardShrink', 'nn.Module')

function HardShrink:__init(lambda)
   parent.__init(self)
   self.lambda = expect.number(self, lambda or 0.5, 'lambda')
end

activation.define(HardShrink, {
   forward = 'hard_shrink',
   backward = 'shrink_backward',
   settings = function(self) return self.lambda end,
})
