-- optim.ConfusionMatrix(nclasses | classes, [classes])
-- Counts predictions: `mat` has a row for each true class and a column for each predicted one.

require 'optim'

local ConfusionMatrix = torch.class('optim.ConfusionMatrix')

function ConfusionMatrix:__init(nclasses, classes)
   local named = type(nclasses) == 'table'
   local count = named and #nclasses or tonumber(nclasses)
   if not count or count < 1 then
      error('optim.ConfusionMatrix: expected the number of classes, or a list of their names')
   end
   self.nclasses, self.classes = count, named and nclasses or classes or {}
   self.mat = torch.LongTensor(count, count)
   -- Torch7 needs the fields with an underscore in a matrix that it loads.
   for _, field in ipairs { '_prediction', '_target', '_max' } do
      self[field] = torch.FloatTensor()
   end
   self._pred_idx, self._targ_idx = torch.LongTensor(), torch.LongTensor()
   self.valids, self.unionvalids = torch.FloatTensor(count), torch.FloatTensor(count)
   self:zero()
end

--- Forgets everything that was added.
function ConfusionMatrix:zero()
   for _, field in ipairs { 'mat', 'valids', 'unionvalids' } do
      self[field]:zero()
   end
   self.totalValid, self.averageValid = 0, 0
end

local function checkClass(self, class, role)
   if class >= 1 and class < self.nclasses + 1 then return end
   error(
      ('optim.ConfusionMatrix: %s %s is out of range: the classes are 1 to %d'):format(
         role,
         tostring(class),
         self.nclasses
      )
   )
end

-- Scores are compared in single precision, as in Torch7, which decides near ties.
local function highest(scores, dim) return (select(2, scores:float():max(dim))) end

local function classOf(value, role)
   if type(value) == 'number' then return value end
   if not torch.isTensor(value) or value:dim() ~= 1 then
      error(
         ('optim.ConfusionMatrix: the %s should be a class or a 1D tensor of scores; batchAdd takes batches'):format(
            role
         )
      )
   end
   return highest(value, 1)[1]
end

local function classesOf(batch, role)
   local rank = torch.isTensor(batch) and batch:dim()
   if rank ~= 1 and rank ~= 2 then
      error(('optim.ConfusionMatrix: the %s should be a 1D tensor of classes or a 2D tensor of scores'):format(role))
   end
   if rank == 2 then batch = (batch:size(2) > 1 and highest(batch, 2) or batch):select(2, 1) end
   return batch:long()
end

--- Counts one example. Each argument is a class or a vector of scores; a target below 1 is skipped.
function ConfusionMatrix:add(prediction, target)
   prediction, target = classOf(prediction, 'prediction'), classOf(target, 'target')
   if target <= 0 then return end
   checkClass(self, prediction, 'prediction')
   checkClass(self, target, 'target')
   local cell = { target, prediction }
   self.mat[cell] = self.mat[cell] + 1
end

--- Counts a batch. Each argument is a vector of classes or a matrix with a row of scores for each example.
function ConfusionMatrix:batchAdd(predictions, targets)
   predictions, targets = classesOf(predictions, 'predictions'), classesOf(targets, 'targets')
   if predictions:size(1) ~= targets:size(1) then
      error(('optim.ConfusionMatrix: %d predictions for %d targets'):format(predictions:size(1), targets:size(1)))
   end
   local known = targets:gt(0)
   predictions, targets = predictions:maskedSelect(known), targets:maskedSelect(known)
   if targets:nElement() == 0 then return end
   checkClass(self, predictions:min(), 'prediction')
   checkClass(self, predictions:max(), 'prediction')
   checkClass(self, targets:max(), 'target')
   local cells = targets:add(-1):mul(self.nclasses):add(predictions)
   self.mat:view(-1):indexAdd(1, cells, self.mat.new(cells:size(1)):fill(1))
end

--- The mean over the classes that have examples.
local function average(rates, examples)
   local sum, count = 0, 0
   for class, rate in ipairs(rates:totable()) do
      if examples[class] > 0 then
         sum, count = sum + rate, count + 1
      end
   end
   return sum / count
end

--- Computes valids, unionvalids, totalValid, averageValid and averageUnionValid from the counts.
function ConfusionMatrix:updateValids()
   local counts = self.mat:double()
   local correct, actual, predicted = counts:diag(), counts:sum(2):view(-1), counts:sum(1):view(-1)
   self.valids:copy(torch.cdiv(correct, actual))
   self.unionvalids:copy(torch.cdiv(correct, actual + predicted - correct))
   self.totalValid = correct:sum() / actual:sum()
   local examples = actual:totable()
   self.averageValid, self.averageUnionValid = average(self.valids, examples), average(self.unionvalids, examples)
end

--- False rejection and acceptance rates by class, with -1 for one without examples; then both without those.
function ConfusionMatrix:farFrr()
   local counts = self.mat:double()
   local examples = counts:sum(2)
   local absent, present = examples:eq(0):view(-1), examples:gt(0):view(-1)
   local shares = torch.cdiv(counts, examples:cmax(1):expandAs(counts))
   local correct = shares:diag()
   local rejected = (-correct):add(1):maskedFill(absent, -1):type(torch.getdefaulttensortype())
   local mistakes = shares:add(-1, correct:diag()):sum(1):view(-1)
   local accepted = mistakes:div(present:sum() - 1):maskedFill(absent, -1):typeAs(rejected)
   return rejected, accepted, rejected:maskedSelect(present), accepted:maskedSelect(present)
end

local function percent(template, rate) return (rate == rate and template:format(rate * 100) or 'nan') .. '% ' end

function ConfusionMatrix:__tostring__()
   self:updateValids()
   local cell = '%' .. math.max(8, 1 + math.ceil(math.log10(self.mat:max()))) .. 'd'
   local names = self.classes and self.classes[1] and self.classes
   local lines = { 'ConfusionMatrix:' }
   for class, row in ipairs(self.mat:totable()) do
      for i, count in ipairs(row) do
         row[i] = cell:format(count)
      end
      lines[class + 1] = (class == 1 and '[[' or ' [')
         .. table.concat(row)
         .. (class == self.nclasses and ']]  ' or ']   ')
         .. percent('%2.3f', self.valids[class])
         .. (names and '\t[class: ' .. tostring(names[class] or '') .. ']' or '')
   end
   lines[#lines + 1] = ' + average row correct: ' .. percent('%.14g', self.averageValid)
   lines[#lines + 1] = ' + average rowUcol correct (VOC measure): ' .. percent('%.14g', self.averageUnionValid)
   lines[#lines + 1] = ' + global correct: ' .. percent('%.14g', self.totalValid):sub(1, -2)
   return table.concat(lines, '\n')
end

--- Draws the matrix as a 3xHxW image, best class first; or commonest first, if `sortmode` is 'occurrence'.
--- `block` is the side of a cell in pixels. If `display` is true, the image is also shown.
function ConfusionMatrix:render(sortmode, display, block, legendwidth)
   self:updateValids()
   sortmode = sortmode or 'score'
   local picture = require('optim.matrixpicture')(self, sortmode, block or 25, legendwidth or 200)
   if display then
      local legend = ('Confusion matrix by %s: %scorrect overall, %sper class'):format(
         sortmode,
         percent('%.3f', self.totalValid),
         percent('%.3f', self.averageValid)
      )
      require('image').display { image = picture, min = 0, max = 1, legend = legend }
   end
   return picture
end
