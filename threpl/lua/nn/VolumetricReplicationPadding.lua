-- nn.VolumetricReplicationPadding(left, [right], [top], [bottom], [front], [back])
-- Extends each volume by repeating its faces. The margins default to `left`, and a negative one crops.

local torch = require 'torch'
local borders = require 'nn.borders'

local VolumetricReplicationPadding = torch.class('nn.VolumetricReplicationPadding', 'nn.Module')

borders.define(VolumetricReplicationPadding, borders.volumetric, 'replication')
