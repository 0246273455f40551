-- nn.Log()
-- The natural logarithm of each element.

local activation = require 'nn.support.activation'

local Log = torch.class('nn.Log', 'nn.Module')

activation.define(
   Log,
   { forward = activation.method('log'), backward = activation.method('cdiv'), pytorch = 'torch.log' }
)
