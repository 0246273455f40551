-- nn.HardTanh([min], [max], [inplace])
-- Limits each element to a range, by default -1 to 1.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local HardTanh, parent = torch.class('nn.HardTanh', 'nn.Module')

function HardTanh:__init(min, max, inplace)
   parent.__init(self)
   self.min_val, self.max_val = expect.number(self, min or -1, 'min'), expect.number(self, max or 1, 'max')
   self.inplace = expect.flag(self, inplace, 'the in-place flag')
   if self.max_val <= self.min_val then expect.fail(self, 'max_value must be larger than min_value') end
end

activation.define(HardTanh, {
   forward = 'clamp',
   inplace = true,
   settings = function(self) return self.min_val or -1, self.max_val or 1 end,
})
