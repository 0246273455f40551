-- nn.ELU([alpha], [inplace])
-- x where x > 0, and elsewhere alpha * (exp(x) - 1). The default is 1.

local activation = require 'nn.support.activation'

local ELU = torch.class('nn.ELU', 'nn.Module')

activation.define(ELU, {
   settings = 'alpha=1 inplace',
   forward = 'elu',
   from = 'output',
   thnn = true,
   pytorch = 'nn.ELU',
})

function ELU:__tostring__() return string.format('%s (alpha:%f)', torch.type(self), self.alpha) end
