-- nn.SpatialConvolutionLocal(nInputPlane, nOutputPlane, iW, iH, kW, kH, [dW], [dH], [padW], [padH])
-- Like a 2-D convolution of planes of size `iH x iW`, but each cell of the output has kernels and a bias of its own.

local convolution = require 'nn.support.convolution'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local planes = require 'nn.support.planes'
local windows = require 'nn.support.windows'

local space = windows.spatial

local SpatialConvolutionLocal, parent = torch.class('nn.SpatialConvolutionLocal', 'nn.Module')

function SpatialConvolutionLocal:__init(nInputPlane, nOutputPlane, iW, iH, kW, kH, dW, dH, padW, padH)
   parent.__init(self)
   convolution.store(self, space, nInputPlane, nOutputPlane, kW, kH, dW, dH)
   space:store(self, 'pad', padW or 0, padW, padH)
   self.iW, self.iH = planes.whole(self, iW, 'iW', 1), planes.whole(self, iH, 'iH', 1)
   self.oH, self.oW = unpack((space:slide(self, { self.iH, self.iW }, windows.fitting)))
   parameters.create(self, 'weight', self.oH, self.oW, nOutputPlane, nInputPlane, kH, kW)
   parameters.create(self, 'bias', nOutputPlane, self.oH, self.oW)
   self:reset()
end

convolution.define(SpatialConvolutionLocal, {
   space = space,
   kernels = 'kernels.convolution.positionwise',
   count = function(layer, weight, taps, sizes)
      planes.count(layer, sizes, #sizes - 1, layer.iH)
      planes.count(layer, sizes, #sizes, layer.iW)
      local cells = layer.nOutputPlane * layer.oH * layer.oW
      if weight:nElement() ~= cells * layer.nInputPlane * taps then
         expect.fail(layer, "size mismatch: a %s weight does not fit the layer's sizes", expect.shape(weight))
      end
      return layer.nInputPlane, layer.nOutputPlane, cells
   end,
})

function SpatialConvolutionLocal:__tostring__()
   local inputSize = string.format(', %dx%d,', self.iW, self.iH)
   return (convolution.describe(self, space):gsub(',', inputSize, 1))
end
