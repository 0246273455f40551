-- nn.VolumetricAveragePooling(kT, kW, kH, [dT], [dW], [dH])
-- The mean of each 3-D window. The stride defaults to the kernel.

local pooling = require 'nn.support.pooling'
local space = require('nn.support.windows').volumetric

local VolumetricAveragePooling, parent = torch.class('nn.VolumetricAveragePooling', 'nn.Module')

function VolumetricAveragePooling:__init(...)
   parent.__init(self)
   space:store(self, 'd', 'k', space:store(self, 'k', nil, ...))
end

pooling.average(VolumetricAveragePooling, space)
pooling.described(VolumetricAveragePooling, space)
