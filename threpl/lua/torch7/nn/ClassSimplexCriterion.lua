-- nn.ClassSimplexCriterion(nClasses)
-- The mean squared error between the input and its class's corner of a regular simplex.

local expect = require 'nn.support.expect'
local loss = require 'nn.support.criterions'
local planes = require 'nn.support.planes'

local ClassSimplexCriterion, parent = torch.class('nn.ClassSimplexCriterion', 'nn.MSECriterion')

--- Unit vectors at equal angles, as the rows of a lower triangular matrix. The last column is zero.
local function corners(count)
   local matrix = torch.zeros(count, count)
   for axis = 1, count - 1 do
      local later = count - axis
      local reach = math.sqrt(count * later / ((count - 1) * (later + 1)))
      matrix[axis][axis] = reach
      matrix:select(2, axis):narrow(1, axis + 1, later):fill(-reach / later) -- which keeps the centre at 0
   end
   return matrix
end

function ClassSimplexCriterion:__init(nClasses)
   parent.__init(self)
   self.nClasses = planes.whole(self, nClasses, 'nClasses', 2)
   self.simplex, self._target = corners(self.nClasses), torch.zeros(self.nClasses)
end

local function cornersOf(self, input, target)
   local classes = type(loss.labels(self, target)) == 'number' and torch.LongTensor { target } or target:long()
   if classes:dim() ~= 1 or classes:size(1) * self.nClasses ~= expect.tensor(self, input):nElement() then
      expect.fail(
         self,
         'size mismatch: each target needs %d scores, but the input is %s and the target %s',
         self.nClasses,
         expect.shape(input),
         expect.shape(classes)
      )
   end
   return self._target:index(self.simplex, 1, expect.indices(self, classes, self.nClasses))
end

function ClassSimplexCriterion:updateOutput(input, target)
   return parent.updateOutput(self, input, cornersOf(self, input, target))
end

function ClassSimplexCriterion:updateGradInput(input, target)
   return parent.updateGradInput(self, input, cornersOf(self, input, target))
end

--- A matrix with a row for each sample, and a score for each class.
function ClassSimplexCriterion:getPredictions(input)
   return torch.mm(expect.tensor(self, input):dim() == 1 and input:contiguous():view(1, -1) or input, self.simplex:t())
end

--- A vector of each sample's nearest class.
function ClassSimplexCriterion:getTopPrediction(input) return select(2, self:getPredictions(input):max(2)):view(-1) end
