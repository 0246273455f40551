-- nn.SpatialAveragePooling(kW, kH, [dW], [dH], [padW], [padH])
-- The mean of each window. The stride defaults to 1, and `:ceil()` keeps a last, partial window.

local pooling = require 'nn.support.pooling'
local space = require('nn.support.windows').spatial

local SpatialAveragePooling, parent = torch.class('nn.SpatialAveragePooling', 'nn.Module')

function SpatialAveragePooling:__init(...)
   parent.__init(self)
   space:store(self, 'pad', 0, space:store(self, 'd', 1, space:store(self, 'k', nil, ...)))
   self.ceil_mode, self.count_include_pad, self.divide = false, true, true
end

pooling.average(SpatialAveragePooling, space)
pooling.rounding(SpatialAveragePooling)
pooling.described(SpatialAveragePooling, space)

-- The oldest saved layers have no `divide`, and gave sums.
for _, pass in ipairs { 'updateOutput', 'updateGradInput' } do
   local average = SpatialAveragePooling[pass]
   SpatialAveragePooling[pass] = function(self, ...)
      local result = average(self, ...)
      return result and not self.divide and result:mul(self.kW * self.kH) or result
   end
end

--- Counts the padding among the cells that are averaged, which is the default.
function SpatialAveragePooling:setCountIncludePad()
   self.count_include_pad = true
   return self
end

--- Averages only the cells of the input itself.
function SpatialAveragePooling:setCountExcludePad()
   self.count_include_pad = false
   return self
end
