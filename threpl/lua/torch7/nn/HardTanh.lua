-- nn.HardTanh([min], [max], [inplace])
-- Limits each element to a range, by default -1 to 1.

local activation = require 'nn.support.activation'
local declarations = require 'nn.support.declarations'
local expect = require 'nn.support.expect'

local HardTanh, parent = torch.class('nn.HardTanh', 'nn.Module')

function HardTanh:__init(...)
   parent.__init(self)
   declarations.store(self, HardTanh, ...)
   if self.max_val <= self.min_val then expect.fail(self, 'max_value must be larger than min_value') end
end

activation.define(HardTanh, {
   settings = 'min_val=-1 max_val=1 inplace',
   forward = 'clamp',
   thnn = true,
   pytorch = 'nn.Hardtanh',
})
