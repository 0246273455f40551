-- nn.SpatialFullConvolution(nInputPlane, nOutputPlane, kW, kH, [dW], [dH], [padW], [padH], [adjW], [adjH])
-- The transpose of a 2-D convolution, which enlarges by the stride. `adjW` and `adjH` add to the
-- output's size; given `{input, target}`, they are chosen to suit the size of `target`.

local convolution = require 'nn.support.convolution'
local space = require('nn.support.windows').spatial

local SpatialFullConvolution, parent = torch.class('nn.SpatialFullConvolution', 'nn.Module')

function SpatialFullConvolution:__init(...)
   parent.__init(self)
   convolution.createFull(self, space, ...)
end

convolution.define(SpatialFullConvolution, { space = space, full = true })
