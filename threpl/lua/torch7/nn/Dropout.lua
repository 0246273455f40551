-- nn.Dropout([p], [v1], [inplace], [stochasticInference])
-- In training, zeroes each element with probability p, by default 0.5, and divides the rest by 1 - p.
-- With `v1`, it multiplies by 1 - p in evaluation instead. `setp(p)` changes the probability.

local dropout = require 'nn.support.dropout'

local Dropout = torch.class('nn.Dropout', 'nn.Module')

function Dropout:__init(p, v1, inplace, stochasticInference)
   dropout.init(self, p, stochasticInference, not v1)
   self.inplace = inplace
end

dropout.define(Dropout)
