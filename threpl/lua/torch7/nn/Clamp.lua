-- nn.Clamp(min, max)
-- Limits each element to a range.

local Clamp, parent = torch.class('nn.Clamp', 'nn.HardTanh')

function Clamp:__init(min, max) parent.__init(self, min, max) end
