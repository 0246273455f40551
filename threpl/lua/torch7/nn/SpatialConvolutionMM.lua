-- nn.SpatialConvolutionMM(nInputPlane, nOutputPlane, kW, kH, [dW], [dH], [padW], [padH])
-- The same as nn.SpatialConvolution, but its weight is a matrix with a row for each output plane.

local nn = require 'nn'
local convolution = require 'nn.support.convolution'

local SpatialConvolutionMM = torch.class('nn.SpatialConvolutionMM', 'nn.Module')

function SpatialConvolutionMM:__init(...)
   nn.SpatialConvolution.__init(self, ...)
   for _, x in ipairs { self.weight, self.gradWeight } do
      x:resize(x:size(1), x:nElement() / x:size(1))
   end
end

convolution.define(SpatialConvolutionMM, { space = require('nn.support.windows').spatial, takesPadding = true })
