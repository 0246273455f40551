-- nn.SpatialDilatedMaxPooling(kW, kH, [dW], [dH], [padW], [padH], [dilationW], [dilationH])
-- The maximum of each window, whose cells lie `dilationW` and `dilationH` apart.

local space = require('nn.support.windows').spatial

local SpatialDilatedMaxPooling, parent = torch.class('nn.SpatialDilatedMaxPooling', 'nn.SpatialMaxPooling')

function SpatialDilatedMaxPooling:__init(...)
   parent.__init(self, ...)
   space:store(self, 'dilation', 1, select(7, ...))
end
