-- nn.SoftSign()
-- x / (1 + |x|) of each element.

local activation = require 'nn.support.activation'

local SoftSign = torch.class('nn.SoftSign', 'nn.Module')

activation.define(SoftSign, { forward = 'soft_sign', pytorch = 'nn.Softsign' })
