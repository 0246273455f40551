-- nn.SoftShrink([lambda])
-- Moves each element towards 0 by up to lambda. The default is 0.5.

local activation = require 'nn.support.activation'

local SoftShrink = torch.class('nn.SoftShrink', 'nn.Module')

activation.define(SoftShrink, {
   settings = 'lambda=0.5',
   forward = 'soft_shrink',
   backward = 'shrink_backward',
   thnn = true,
   pytorch = 'nn.Softshrink',
})
