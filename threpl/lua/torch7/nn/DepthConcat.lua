-- nn.DepthConcat(dimension)
-- A Concat whose outputs may differ in the other dimensions too: the smaller ones are centred among zeros.

local branches = require 'nn.support.parallel_containers'
local joining = require 'nn.support.joining'

local DepthConcat = torch.class('nn.DepthConcat', 'nn.Concat')

branches.define(DepthConcat, joining.rule('dimension', true))
