-- nn.SpatialDilatedConvolution(nInputPlane, nOutputPlane, kW, kH, [dW], [dH], [padW], [padH], [dilationW], [dilationH])
-- A 2-D convolution whose kernel's cells lie `dilationW` and `dilationH` apart.

local space = require('nn.support.windows').spatial

local SpatialDilatedConvolution, parent = torch.class('nn.SpatialDilatedConvolution', 'nn.SpatialConvolution')

function SpatialDilatedConvolution:__init(...)
   parent.__init(self, ...)
   space:store(self, 'dilation', 1, select(9, ...))
end
