-- nn.VolumetricDilatedMaxPooling(kT, kW, kH, [dT], [dW], [dH], [padT], [padW], [padH], [dilT], [dilW], [dilH])
-- The maximum of each 3-D window, whose cells lie `dilT`, `dilW` and `dilH` apart.

local space = require('nn.support.windows').volumetric

local VolumetricDilatedMaxPooling, parent = torch.class('nn.VolumetricDilatedMaxPooling', 'nn.VolumetricMaxPooling')

function VolumetricDilatedMaxPooling:__init(...)
   parent.__init(self, ...)
   space:store(self, 'dilation', 1, select(10, ...))
end
