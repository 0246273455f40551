-- nn.SpatialReplicationPadding(left, [right], [top], [bottom])
-- Extends each plane by repeating its edges. The margins default to `left`, and a negative one crops.

local torch = require 'torch'
local borders = require 'nn.borders'

local SpatialReplicationPadding = torch.class('nn.SpatialReplicationPadding', 'nn.Module')

borders.define(SpatialReplicationPadding, borders.spatial, 'replication')
