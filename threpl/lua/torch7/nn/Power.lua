-- nn.Power(p)
-- Each element to the power p.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local Power, parent = torch.class('nn.Power', 'nn.Module')

function Power:__init(p)
   parent.__init(self)
   self.pow = expect.number(self, p, 'the power')
end

activation.define(Power, {
   forward = activation.method('pow'),
   backward = 'power_backward',
   settings = function(self) return self.pow end,
})
