-- nn.SparseLinear(inputSize, outputSize, [doGradInput])
-- A linear map of a sparse vector, which is a matrix with an index and a value in each row. A batch is a table
-- of such matrices, or one 3-D tensor. The input has a gradient only with `doGradInput`.

local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local sparse = require 'nn.support.sparse_linear'

local SparseLinear, parent = torch.class('nn.SparseLinear', 'nn.Module')

-- The values of `sparseUpdate`. After exactly one backward pass, only the columns in `lastInput` have a gradient.
local NO_PASS, ONE_PASS, MORE_PASSES = 0, 1, 2

function SparseLinear:__init(inputSize, outputSize, doGradInput)
   parent.__init(self)
   outputSize = expect.size(self, outputSize, 'outputSize')
   parameters.create(self, 'weight', outputSize, expect.size(self, inputSize, 'inputSize'))
   parameters.create(self, 'bias', outputSize)
   self.doGradInput, self.gradInput = expect.flag(self, doGradInput, 'doGradInput'), {}
   self.weightDecay, self.sparseUpdate = 0, NO_PASS
   self.output:resize(outputSize):zero()
   self:reset()
end

function SparseLinear:reset(stdv)
   parameters.draw(self, stdv, self.weight:size(2)).bias:mul(1e-6)
   return self
end

local function checked(self, x, rank)
   if expect.like(self, x, self.weight):dim() == rank and x:size(rank) == 2 then return x end
   expect.fail(
      self,
      'the input needs an index and a value in each row, as in %s, but is %s',
      rank == 3 and 'batch x n x 2' or 'n x 2',
      expect.shape(x)
   )
end

--- All the rows of an input as one matrix, if there are any, and how many belong to each sample.
local function stacked(self, input)
   local counts, parts = {}, {}
   if torch.isTensor(input) and input:dim() > 2 then
      for sample = 1, checked(self, input, 3):size(1) do
         counts[sample] = input:size(2)
      end
      return input:contiguous():view(-1, 2), counts
   end
   for sample, x in ipairs(type(input) == 'table' and input or { expect.tensor(self, input) }) do
      counts[sample] = torch.isTensor(x) and x:dim() == 0 and 0 or checked(self, x, 2):size(1)
      if counts[sample] > 0 then parts[#parts + 1] = x end
   end
   return parts[2] and torch.cat(parts, 1) or parts[1], counts
end

local function entriesOf(self, input)
   local rows, counts = stacked(self, input)
   local present = rows and rows:select(2, 2):ne(0) -- batches are filled out with zeros, whose index is not looked at
   if not (present and present:any()) then return {}, #counts end
   local features = expect.indices(self, rows:select(2, 1)[present], self.weight:size(2)):long()
   local samples = sparse.samples(counts):type(expect.indexClass(rows).__typename)
   return { samples = samples[present], features = features, values = rows:select(2, 2)[present] }, #counts
end

local function isBatch(input) return type(input) == 'table' and #input > 0 or torch.isTensor(input) and input:dim() == 3 end

function SparseLinear:updateOutput(input)
   local entries, count = entriesOf(self, input)
   sparse.multiply(self.output, math.max(count, 1), entries, self.weight:t(), self.bias)
   return isBatch(input) and self.output or self.output:resize(self.bias:nElement())
end

--- With `doGradInput`, each sample's gradient lists every index.
function SparseLinear:updateGradInput(input, gradOutput)
   local isTensor = torch.isTensor(input) and input:dim() == 3
   self.gradInput = isTensor and input:clone():zero() or {}
   if not self.doGradInput then return self.gradInput end
   local count, size = isTensor and input:size(1) or isBatch(input) and #input or 1, self.weight:size(2)
   local all = self.weight.new(count, size, 2)
   all:select(3, 1):copy(self.weight.new():range(1, size):view(1, size):expand(count, size))
   all:select(3, 2):copy(sparse.gradient(self, gradOutput, count) * self.weight)
   if isTensor then self.gradInput = all end
   for sample = 1, isTensor and 0 or count do
      self.gradInput[sample] = all[sample]
   end
   return self.gradInput
end

function SparseLinear:accGradParameters(input, gradOutput, scale)
   local entries, count = entriesOf(self, input)
   local gradient = sparse.gradient(self, gradOutput, math.max(count, 1)) * (scale or 1)
   self.gradBias:add(gradient:sum(1))
   if entries.values then
      self.gradWeight:t():indexAdd(1, entries.features, sparse.weigh(gradient:index(1, entries.samples), entries))
   end
   if (self.weightDecay or 0) ~= 0 then self.gradWeight:add(self.weightDecay, self.weight) end
   self.sparseUpdate = self.sparseUpdate == NO_PASS and entries.values and ONE_PASS or MORE_PASSES
   if self.sparseUpdate == ONE_PASS then
      self.legacyMode, self.lastInput = false, self.weight.new(entries.values:size(1), 3)
      for column, name in ipairs { 'samples', 'features', 'values' } do
         self.lastInput:select(2, column):copy(entries[name])
      end
   end
end

--- The only columns of the weight that have a gradient, if that is known.
local function touched(self)
   local last = self.sparseUpdate == ONE_PASS and not self.legacyMode and self.lastInput
   if not last or last:dim() ~= 2 then return nil end
   local columns = last:select(2, 2)[last:select(2, 3):ne(0)]:long()
   return columns:dim() > 0 and columns
end

function SparseLinear:updateParameters(learningRate)
   local columns = touched(self)
   if not columns then return parent.updateParameters(self, learningRate) end
   -- A column may be listed twice, so it is replaced and not added to.
   local stepped = self.weight:index(2, columns):add(-learningRate, self.gradWeight:index(2, columns))
   self.weight:indexCopy(2, columns, stepped)
   self.bias:add(-learningRate, self.gradBias)
end

function SparseLinear:zeroGradParameters()
   local columns = touched(self)
   if columns then
      self.gradWeight:indexFill(2, columns, 0)
   else
      self.gradWeight:zero()
   end
   self.gradBias:zero()
   self.sparseUpdate = NO_PASS
end

function SparseLinear:clearState()
   self.lastInput, self.formatted_input = nil, nil
   return parent.clearState(self)
end
