-- nn.TemporalMaxPooling(kW, [dW])
-- The maximum of each feature over each run of `kW` frames. The stride defaults to `kW`.

local space = require('nn.support.windows').temporal

local TemporalMaxPooling, parent = torch.class('nn.TemporalMaxPooling', 'nn.Module')

function TemporalMaxPooling:__init(kW, dW)
   parent.__init(self)
   space:store(self, 'd', 'k', space:store(self, 'k', nil, kW, dW))
end

require('nn.support.pooling').maximum(TemporalMaxPooling, space)
require('nn.support.saved_indices').define(TemporalMaxPooling, 'temporal')
