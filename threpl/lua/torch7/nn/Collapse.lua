-- nn.Collapse(nInputDim)
-- Flattens a sample of nInputDim dimensions, or each sample of a batch.

local expect = require 'nn.support.expect'
local reshaping = require 'nn.support.reshaping'

local Collapse, parent = torch.class('nn.Collapse', 'nn.Module')

function Collapse:__init(nInputDim)
   parent.__init(self)
   self.nInputDim = nInputDim
end

reshaping.define(Collapse, function(self, input)
   if input:dim() <= self.nInputDim then return -1 end
   return input:size(1), -1
end)

expect.settings(Collapse, { nInputDim = 'nInputDim' })
