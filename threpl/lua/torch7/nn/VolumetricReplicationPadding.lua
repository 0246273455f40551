-- nn.VolumetricReplicationPadding(left, [right], [top], [bottom], [front], [back])
-- Extends each volume by repeating its faces. The margins default to `left`, and a negative one crops.

local padding = require 'nn.support.padding'

local VolumetricReplicationPadding = torch.class('nn.VolumetricReplicationPadding', 'nn.Module')

padding.define(VolumetricReplicationPadding, padding.volumetric, 'replication')
