-- nn.DepthConcat(dimension)
-- A Concat whose outputs may differ in the other dimensions too: the smaller ones are centred among zeros.

local torch = require 'torch'
local branches = require 'nn.branches'
local joining = require 'nn.joining'

local DepthConcat = torch.class('nn.DepthConcat', 'nn.Concat')

branches.define(DepthConcat, joining.rule('dimension', true))
