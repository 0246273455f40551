-- nn.TanhShrink()
-- x - tanh(x) of each element.

local nn = require 'nn'
local activation = require 'nn.support.activation'

local TanhShrink, parent = torch.class('nn.TanhShrink', 'nn.Module')

function TanhShrink:__init()
   parent.__init(self)
   self.tanh = nn.Tanh() -- for Torch7, when it loads this layer
end

activation.define(TanhShrink, { forward = 'tanh_shrink', pytorch = 'nn.Tanhshrink' })
