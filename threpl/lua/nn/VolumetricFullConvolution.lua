-- nn.VolumetricFullConvolution(nInputPlane, nOutputPlane, kT, kW, kH, [dT, dW, dH], [padT, padW, padH], [adjT, ...])
-- The transpose of a 3-D convolution, as nn.SpatialFullConvolution is of a 2-D one.

local torch = require 'torch'
local convolution = require 'nn.convolution'
local space = require('nn.windows').volumetric

local VolumetricFullConvolution, parent = torch.class('nn.VolumetricFullConvolution', 'nn.Module')

function VolumetricFullConvolution:__init(...)
   parent.__init(self)
   convolution.createFull(self, space, ...)
end

-- Before `adjW` existed, the output planes came first, and the paddings had shorter names.
local function upgrade(layer)
   if layer.adjW then return end
   layer.weight = layer.weight:transpose(1, 2):contiguous()
   layer.gradWeight = layer.gradWeight and layer.gradWeight.new(layer.weight:size()):zero()
   space:store(layer, 'pad', 0, layer.padT or layer.pT, layer.padW or layer.pW, layer.padH or layer.pH)
   space:store(layer, 'adj', 0)
end

convolution.define(VolumetricFullConvolution, {space = space, full = true, upgrade = upgrade})
