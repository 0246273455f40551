-- nn.Sqrt()
-- The square root of each element. The gradient at 0 is taken to be 0.

local activation = require 'nn.support.activation'

local Sqrt, parent = torch.class('nn.Sqrt', 'nn.Module')

function Sqrt:__init(eps)
   parent.__init(self)
   self.eps = eps or 0 -- saved, but without effect in Torch7 too
end

activation.define(
   Sqrt,
   { forward = activation.method('sqrt'), backward = 'sqrt_backward', from = 'output', thnn = true }
)
