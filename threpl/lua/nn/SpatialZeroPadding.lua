-- nn.SpatialZeroPadding(left, [right], [top], [bottom])
-- Surrounds each plane with zeros. The margins default to `left`, and a negative one crops.

local torch = require 'torch'
local borders = require 'nn.borders'

local SpatialZeroPadding = torch.class('nn.SpatialZeroPadding', 'nn.Module')

borders.define(SpatialZeroPadding, borders.spatial, 'zero')
