-- nn.ReLU6([inplace])
-- Limits each element to the range 0 to 6.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local ReLU6, parent = torch.class('nn.ReLU6', 'nn.Module')

function ReLU6:__init(inplace)
   parent.__init(self)
   self.inplace = expect.flag(self, inplace, 'the in-place flag')
end

activation.define(ReLU6, { forward = 'clamp', inplace = true, settings = function() return 0, 6 end })
