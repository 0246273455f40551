-- nn.SpatialReplicationPadding(left, [right], [top], [bottom])
-- Extends each plane by repeating its edges. The margins default to `left`, and a negative one crops.

local padding = require 'nn.support.padding'

local SpatialReplicationPadding = torch.class('nn.SpatialReplicationPadding', 'nn.Module')

padding.define(SpatialReplicationPadding, padding.spatial, 'replication')
