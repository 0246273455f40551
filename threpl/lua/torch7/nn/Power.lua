-- nn.Power(p)
-- Each element to the power p.

local activation = require 'nn.support.activation'

local Power = torch.class('nn.Power', 'nn.Module')

activation.define(Power, {
   settings = 'pow',
   forward = activation.method('pow'),
   backward = 'power_backward',
   pytorch = 'torch.pow',
})
