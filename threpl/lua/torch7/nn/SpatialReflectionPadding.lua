-- nn.SpatialReflectionPadding(left, [right], [top], [bottom])
-- Extends each plane with its mirror image. The margins default to `left`, and a negative one crops.

local padding = require 'nn.support.padding'

local SpatialReflectionPadding = torch.class('nn.SpatialReflectionPadding', 'nn.Module')

padding.define(SpatialReflectionPadding, padding.spatial, 'reflection')
