-- nn.SpatialMaxPooling(kW, kH, [dW], [dH], [padW], [padH])
-- The maximum of each window. The stride defaults to the kernel, and `:ceil()` keeps a last, partial window.

local pooling = require 'nn.support.pooling'
local space = require('nn.support.windows').spatial

local SpatialMaxPooling, parent = torch.class('nn.SpatialMaxPooling', 'nn.Module')

function SpatialMaxPooling:__init(...)
   parent.__init(self)
   pooling.createMaximum(self, space, ...)
end

pooling.maximum(SpatialMaxPooling, space)
pooling.rounding(SpatialMaxPooling)
pooling.described(SpatialMaxPooling, space)
