-- nn.Contiguous()
-- Passes its input on, as a copy if it is not contiguous.

local reshaping = require 'nn.support.reshaping'

local Contiguous = torch.class('nn.Contiguous', 'nn.Module')

reshaping.define(Contiguous, function(_, input) return input:size() end)
