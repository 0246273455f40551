-- nn.ReLU6([inplace])
-- Limits each element to the range 0 to 6.

local activation = require 'nn.support.activation'

local ReLU6 = torch.class('nn.ReLU6', 'nn.Module')

activation.define(ReLU6, {
   settings = 'inplace',
   forward = 'clamp',
   arguments = function() return 0, 6 end,
   pytorch = 'nn.ReLU6',
})
