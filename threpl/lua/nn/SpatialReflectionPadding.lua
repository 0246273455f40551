-- nn.SpatialReflectionPadding(left, [right], [top], [bottom])
-- Extends each plane with its mirror image. The margins default to `left`, and a negative one crops.

local torch = require 'torch'
local borders = require 'nn.borders'

local SpatialReflectionPadding = torch.class('nn.SpatialReflectionPadding', 'nn.Module')

borders.define(SpatialReflectionPadding, borders.spatial, 'reflection')
