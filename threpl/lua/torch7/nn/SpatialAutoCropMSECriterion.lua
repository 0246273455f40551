-- nn.SpatialAutoCropMSECriterion([sizeAverage])
-- The mean squared error between pictures and the middle of targets that may be larger.

local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'

local AutoCrop, parent = torch.class('nn.SpatialAutoCropMSECriterion', 'nn.MSECriterion')

local function middle(self, input, target)
   local sizes, part = planes.ranked(self, input, 2), expect.tensor(self, target, 'target')
   for dim = #sizes - 1, part:dim() == #sizes and #sizes or 0 do
      local spare = part:size(dim) - sizes[dim]
      if spare > 0 then part = part:narrow(dim, math.floor(spare / 2) + 1, sizes[dim]) end
   end
   if part:isSize(input:size()) then return part end
   expect.fail(
      self,
      'size mismatch: a target of %s cannot be cropped to the input of %s',
      expect.shape(target),
      planes.text(sizes)
   )
end

function AutoCrop:updateOutput(input, target) return parent.updateOutput(self, input, middle(self, input, target)) end

function AutoCrop:updateGradInput(input, target) return parent.updateGradInput(self, input, middle(self, input, target)) end
