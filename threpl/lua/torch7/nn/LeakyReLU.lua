-- nn.LeakyReLU([negval], [inplace])
-- x where x > 0, and elsewhere negval * x. The default is 0.01.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local LeakyReLU, parent = torch.class('nn.LeakyReLU', 'nn.Module')

function LeakyReLU:__init(negval, inplace)
   parent.__init(self)
   -- LeakyReLU(true) is accepted, but Torch7 does not make it work in place.
   self.negval = expect.number(self, negval ~= true and negval or 0.01, 'negval')
   self.inplace = self.negval >= 0 and inplace or false
end

activation.define(LeakyReLU, { forward = 'leaky', inplace = true, settings = function(self) return self.negval end })

function LeakyReLU:__tostring__() return string.format('%s(%g)', torch.type(self), self.negval) end
