-- nn.SpatialZeroPadding(left, [right], [top], [bottom])
-- Surrounds each plane with zeros. The margins default to `left`, and a negative one crops.

local padding = require 'nn.support.padding'

local SpatialZeroPadding = torch.class('nn.SpatialZeroPadding', 'nn.Module')

padding.define(SpatialZeroPadding, padding.spatial, 'zero')
