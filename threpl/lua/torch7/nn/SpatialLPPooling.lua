-- nn.SpatialLPPooling(nInputPlane, p, kW, kH, [dW], [dH])
-- The p-th root of the sum of each window's p-th powers. The stride defaults to the kernel.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local space = require('nn.support.windows').spatial

local SpatialLPPooling, parent = torch.class('nn.SpatialLPPooling', 'nn.Sequential')

function SpatialLPPooling:__init(_, p, ...)
   parent.__init(self)
   space:store(self, 'd', 'k', space:store(self, 'k', nil, ...))
   local square = expect.number(self, p, 'p') == 2
   self:add(square and nn.Square() or nn.Power(p))
   self:add(nn.SpatialAveragePooling(self.kW, self.kH, self.dW, self.dH)):add(nn.MulConstant(self.kW * self.kH))
   self:add(square and nn.Sqrt() or nn.Power(1 / p))
end

-- Older files sum with an nn.SpatialSubSampling, whose parameters must stay as they are.
for _, method in ipairs {
   'reset',
   'accGradParameters',
   'accUpdateGradParameters',
   'zeroGradParameters',
   'updateParameters',
} do
   SpatialLPPooling[method] = function() end
end
