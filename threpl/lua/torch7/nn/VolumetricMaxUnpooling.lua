-- nn.VolumetricMaxUnpooling(pooling)
-- Puts each value where an nn.VolumetricMaxPooling last found its maximum, and zeros elsewhere.

local windows = require 'nn.support.windows'

local VolumetricMaxUnpooling = torch.class('nn.VolumetricMaxUnpooling', 'nn.Module')

require('nn.support.unpooling').define(VolumetricMaxUnpooling, windows.volumetric, 'nn.VolumetricMaxPooling')
