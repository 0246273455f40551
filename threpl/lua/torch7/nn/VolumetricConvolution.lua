-- nn.VolumetricConvolution(nInputPlane, nOutputPlane, kT, kW, kH, [dT], [dW], [dH], [padT], [padW], [padH])
-- A 3-D convolution of `[batch x] planes x time x height x width` data. Each padding defaults to the one before.

local convolution = require 'nn.support.convolution'
local space = require('nn.support.windows').volumetric

local VolumetricConvolution, parent = torch.class('nn.VolumetricConvolution', 'nn.Module')

function VolumetricConvolution:__init(...)
   parent.__init(self)
   local padT, padW, padH = convolution.store(self, space, ...)
   space:store(self, 'pad', 0, padT, padW or padT, padH or padW or padT)
   convolution.create(self, space, self.nOutputPlane, self.nInputPlane)
end

convolution.define(VolumetricConvolution, { space = space })
