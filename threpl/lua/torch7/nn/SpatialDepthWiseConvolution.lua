-- nn.SpatialDepthWiseConvolution(nInputPlane, nOutputPlane, kW, kH, [dW], [dH], [padW], [padH])
-- Convolves each input plane by itself with nOutputPlane kernels, which gives `nInputPlane * nOutputPlane` planes.

local convolution = require 'nn.support.convolution'
local parameters = require 'nn.support.parameters'
local space = require('nn.support.windows').spatial

local SpatialDepthWiseConvolution, parent = torch.class('nn.SpatialDepthWiseConvolution', 'nn.Module')

function SpatialDepthWiseConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH)
   parent.__init(self)
   convolution.store(self, space, nInputPlane, nOutputPlane, kW, kH, dW, dH)
   space:store(self, 'pad', padW or 0, padW, padH)
   parameters.create(self, 'weight', nOutputPlane, nInputPlane * select(2, space:kernel(self)))
   parameters.create(self, 'bias', nOutputPlane, nInputPlane)
   self:reset()
end

convolution.define(SpatialDepthWiseConvolution, convolution.planewise { space = space })
