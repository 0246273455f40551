-- nn.HardShrink([lambda])
-- Zeroes the elements within lambda of 0. The default is 0.5.

local activation = require 'nn.support.activation'

local HardShrink = torch.class('nn.HardShrink', 'nn.Module')

activation.define(HardShrink, {
   settings = 'lambda=0.5',
   forward = 'hard_shrink',
   backward = 'shrink_backward',
   thnn = true,
   pytorch = 'nn.Hardshrink',
})
