-- nn.Sigmoid()
-- 1 / (1 + exp(-x)) of each element.

local activation = require 'nn.support.activation'

local Sigmoid = torch.class('nn.Sigmoid', 'nn.Module')

activation.define(
   Sigmoid,
   { forward = activation.method('sigmoid'), backward = 'sigmoid_backward', from = 'output', thnn = true }
)
