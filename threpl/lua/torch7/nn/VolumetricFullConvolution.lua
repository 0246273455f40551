-- nn.VolumetricFullConvolution(nInputPlane, nOutputPlane, kT, kW, kH, [dT, dW, dH], [padT, padW, padH], [adjT, ...])
-- The transpose of a 3-D convolution, as nn.SpatialFullConvolution is of a 2-D one.

local convolution = require 'nn.support.convolution'
local space = require('nn.support.windows').volumetric

local VolumetricFullConvolution, parent = torch.class('nn.VolumetricFullConvolution', 'nn.Module')

function VolumetricFullConvolution:__init(...)
   parent.__init(self)
   convolution.createFull(self, space, ...)
end

convolution.define(VolumetricFullConvolution, { space = space, full = true })
