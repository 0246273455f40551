-- nn.Exp()
-- The exponential of each element.

local activation = require 'nn.support.activation'

local Exp = torch.class('nn.Exp', 'nn.Module')

activation.define(
   Exp,
   { forward = activation.method('exp'), backward = activation.method('cmul'), from = 'output', pytorch = 'torch.exp' }
)
