-- nn.VolumetricMaxPooling(kT, kW, kH, [dT], [dW], [dH], [padT], [padW], [padH])
-- The maximum of each 3-D window. The stride defaults to the kernel, and `:ceil()` keeps a last, partial window.

local pooling = require 'nn.support.pooling'
local space = require('nn.support.windows').volumetric

local VolumetricMaxPooling, parent = torch.class('nn.VolumetricMaxPooling', 'nn.Module')

VolumetricMaxPooling.__version = 2 -- Torch7 discards the `ceil_mode` of version 1

function VolumetricMaxPooling:__init(...)
   parent.__init(self)
   pooling.createMaximum(self, space, ...)
end

pooling.maximum(VolumetricMaxPooling, space)
pooling.rounding(VolumetricMaxPooling)
pooling.described(VolumetricMaxPooling, space)
require('nn.support.saved_indices').define(VolumetricMaxPooling, 'volumetric')
