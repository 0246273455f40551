-- nn.SpatialConvolution(nInputPlane, nOutputPlane, kW, kH, [dW], [dH], [padW], [padH])
-- A 2-D convolution of `[batch x] planes x height x width` data. `padH` defaults to `padW`.

local convolution = require 'nn.support.convolution'
local space = require('nn.support.windows').spatial

local SpatialConvolution, parent = torch.class('nn.SpatialConvolution', 'nn.Module')

function SpatialConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   parent.__init(self)
   convolution.store(self, space, nInputPlane, nOutputPlane, kW, kH, dW, dH)
   space:store(self, 'pad', padW or 0, padW, padH)
   convolution.create(self, space, nOutputPlane, nInputPlane)
end

convolution.define(SpatialConvolution, { space = space, takesPadding = true })
