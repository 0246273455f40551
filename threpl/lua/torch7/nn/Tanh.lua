-- nn.Tanh()
-- The hyperbolic tangent of each element.

local activation = require 'nn.support.activation'

local Tanh = torch.class('nn.Tanh', 'nn.Module')

activation.define(
   Tanh,
   { forward = activation.method('tanh'), backward = 'tanh_backward', from = 'output', thnn = true }
)
