-- nn.VolumetricDilatedConvolution(nInputPlane, nOutputPlane, kT, kW, kH, ..., [dilationT], [dilationW], [dilationH])
-- A 3-D convolution whose kernel's cells lie apart. The dilations follow the three strides and the three paddings.

local convolution = require 'nn.support.convolution'
local space = require('nn.support.windows').volumetric

local VolumetricDilatedConvolution, parent = torch.class('nn.VolumetricDilatedConvolution', 'nn.VolumetricConvolution')

function VolumetricDilatedConvolution:__init(...)
   parent.__init(self, ...)
   space:store(self, 'dilation', 1, select(12, ...))
end

function VolumetricDilatedConvolution:__tostring__() return convolution.describe(self, space, true) end
