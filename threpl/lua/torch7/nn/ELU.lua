-- nn.ELU([alpha], [inplace])
-- x where x > 0, and elsewhere alpha * (exp(x) - 1). The default is 1.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local ELU, parent = torch.class('nn.ELU', 'nn.Module')

function ELU:__init(alpha, inplace)
   parent.__init(self)
   self.alpha, self.inplace = expect.number(self, alpha or 1, 'alpha'), expect.flag(self, inplace, 'the in-place flag')
end

activation.define(ELU, {
   forward = 'elu',
   from = 'output',
   inplace = true,
   settings = function(self) return self.alpha end,
})

function ELU:__tostring__() return string.format('%s (alpha:%f)', torch.type(self), self.alpha) end
