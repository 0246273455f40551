-- nn.Square()
-- The square of each element.

local activation = require 'nn.support.activation'

local Square = torch.class('nn.Square', 'nn.Module')

activation.define(Square, {
   forward = activation.method('pow'),
   backward = 'power_backward',
   arguments = function() return 2 end,
   thnn = true,
   pytorch = 'torch.square',
})
