-- nn.LeakyReLU([negval], [inplace])
-- x where x > 0, and elsewhere negval * x. The default is 0.01.

local activation = require 'nn.support.activation'
local declarations = require 'nn.support.declarations'

local LeakyReLU, parent = torch.class('nn.LeakyReLU', 'nn.Module')

function LeakyReLU:__init(negval, inplace)
   parent.__init(self)
   -- LeakyReLU(true) is accepted, but Torch7 does not make it work in place.
   declarations.store(self, LeakyReLU, negval ~= true and negval)
   self.inplace = self.negval >= 0 and inplace or false
end

activation.define(LeakyReLU, {
   settings = 'negval=0.01 inplace',
   forward = 'leaky',
   thnn = true,
   pytorch = 'nn.LeakyReLU',
})

function LeakyReLU:__tostring__() return string.format('%s(%g)', torch.type(self), self.negval) end
