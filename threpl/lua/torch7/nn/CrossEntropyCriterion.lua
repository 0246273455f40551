-- nn.CrossEntropyCriterion([weights], [sizeAverage])
-- A LogSoftMax and a ClassNLLCriterion in one: it takes raw scores and class numbers.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local CrossEntropyCriterion, parent = torch.class('nn.CrossEntropyCriterion', 'nn.Criterion')

function CrossEntropyCriterion:__init(weights, sizeAverage)
   parent.__init(self)
   self.lsm, self.nll = nn.LogSoftMax(), nn.ClassNLLCriterion(weights, sizeAverage)
   self.sizeAverage, self.oldSizeAverage = self.nll.sizeAverage, self.nll.sizeAverage
end

--- The arguments without their dimensions of size 1.
local function prepare(self, input, target)
   -- Scripts set `sizeAverage` here or on `nll`, and the later change counts.
   if self.sizeAverage ~= self.oldSizeAverage then
      self.nll.sizeAverage, self.oldSizeAverage = self.sizeAverage, self.sizeAverage
   end
   expect.real(self, input, self.gradInput)
   -- cudnn's spatial form is this class around a criterion for whole pictures.
   if torch.type(self.nll) == 'nn.SpatialClassNLLCriterion' then return input, target end
   local isColumn = input:dim() == 2 and input:size(2) == 1 and input:size(1) > 1
   local isSingle = not torch.isTensor(target) or target:nElement() == 1
   local isRow = input:dim() == 2 and input:size(1) == 1 and not isSingle
   if input:dim() > 2 or isColumn and isSingle or isRow then input = input:squeeze() end
   if torch.isTensor(target) and target:dim() > 1 then target = target:squeeze() end
   return input, target
end

function CrossEntropyCriterion:updateOutput(input, target)
   local scores, classes = prepare(self, input, target)
   self.output = self.nll:updateOutput(self.lsm:updateOutput(scores), classes)
   return self.output
end

function CrossEntropyCriterion:updateGradInput(input, target)
   local scores, classes = prepare(self, input, target)
   if not self.lsm.output:isSameSizeAs(scores) then self.lsm:updateOutput(scores) end
   local gradient = self.lsm:updateGradInput(scores, self.nll:updateGradInput(self.lsm.output, classes))
   return self.gradInput:viewAs(gradient, input)
end
