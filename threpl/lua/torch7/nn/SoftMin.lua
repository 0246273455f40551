-- nn.SoftMin()
-- The SoftMax of the negated input.

local activation = require 'nn.support.activation'

local SoftMin = torch.class('nn.SoftMin', 'nn.Module')

activation.define(SoftMin, { forward = 'soft_min', from = 'output' })
