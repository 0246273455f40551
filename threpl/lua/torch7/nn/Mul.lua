-- nn.Mul()
-- Multiplies by one learned number.

local broadcast = require 'nn.support.broadcast'
local parameters = require 'nn.support.parameters'

local Mul, parent = torch.class('nn.Mul', 'nn.Module')

function Mul:__init()
   parent.__init(self)
   parameters.create(self, 'weight', 1)
   self:reset()
end

function Mul:reset(stdv) return parameters.draw(self, stdv, 1) end

broadcast.defineProduct(Mul)
