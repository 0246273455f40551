-- nn.Mean([dimension], [nInputDims])
-- The mean along a dimension, by default the first.

local Mean, parent = torch.class('nn.Mean', 'nn.Sum')

function Mean:__init(dimension, nInputDims) parent.__init(self, dimension, nInputDims, true) end
