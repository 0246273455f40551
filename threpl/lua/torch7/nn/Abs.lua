-- nn.Abs()
-- The absolute value of each element.

local activation = require 'nn.support.activation'

local Abs = torch.class('nn.Abs', 'nn.Module')

activation.define(
   Abs,
   { forward = activation.method('abs'), backward = 'abs_backward', thnn = true, pytorch = 'torch.abs' }
)
