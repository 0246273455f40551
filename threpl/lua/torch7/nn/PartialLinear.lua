-- nn.PartialLinear(inputSize, outputSize, [bias])
-- A linear map of each row of a matrix, which computes only the outputs that `setPartition` names.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'

local PartialLinear, parent = torch.class('nn.PartialLinear', 'nn.Module')

function PartialLinear:__init(inputSize, outputSize, bias)
   parent.__init(self)
   self.inputsize = expect.size(self, inputSize, 'inputSize')
   self.outputsize = expect.size(self, outputSize, 'outputSize')
   -- Torch7 computes with this network, and scripts look for the weight inside it.
   local operands = nn.ParallelTable():add(nn.Identity()):add(nn.LookupTable(outputSize, inputSize))
   self.network = nn.Sequential():add(operands):add(nn.MM(false, true))
   if bias ~= false then parameters.create(self, 'bias', 1, outputSize) end
   self.allcolumns = torch.range(1, outputSize)
   self:resetPartition()
end

--- Chooses the outputs to compute, as a vector of their numbers.
function PartialLinear:setPartition(indices)
   if expect.tensor(self, indices, 'partition'):dim() ~= 1 then
      expect.fail(self, 'the partition must be a vector, but is %s', expect.shape(indices))
   end
   self.partition = expect.indices(self, indices, self.outputsize):typeAs(self.allcolumns)
end

--- Goes back to computing every output.
function PartialLinear:resetPartition() self.partition = self.allcolumns end

local function lookup(self) return self.network:get(1):get(2) end

function PartialLinear:parameters()
   return { lookup(self).weight, self.bias }, { lookup(self).gradWeight, self.gradBias }
end

function PartialLinear:updateOutput(input)
   if expect.rows(lookup(self), input, self.inputsize) ~= 2 then
      expect.fail(self, 'the input must be a matrix, but is %s', expect.shape(input))
   end
   local chosen = self.partition:long()
   self.output:resize(input:size(1), chosen:size(1)):mm(input, lookup(self).weight:index(1, chosen):t())
   return self.bias and self.output:add(self.bias:index(2, chosen):expandAs(self.output)) or self.output
end

function PartialLinear:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local rows = lookup(self).weight:index(1, self.partition:long())
   local gradient = buffers.spareGradient(self, expect.gradient(self, gradOutput))
   return self.gradInput:resizeAs(input):mm(gradient, rows)
end

local function accumulate(self, totals, input, gradOutput, scale)
   local chosen, gradient = self.partition:long(), buffers.sparedGradient(self, expect.gradient(self, gradOutput))
   totals[1]:indexAdd(1, chosen, torch.mm(gradient:t(), input):mul(scale))
   if self.bias then totals[2]:indexAdd(2, chosen, gradient:sum(1):mul(scale)) end
end

function PartialLinear:accGradParameters(input, gradOutput, scale)
   accumulate(self, select(2, self:parameters()), input, gradOutput, scale or 1)
end

function PartialLinear:accUpdateGradParameters(input, gradOutput, learningRate)
   accumulate(self, self:parameters(), input, gradOutput, -learningRate)
end

function PartialLinear:__tostring__() return parameters.describe(self, self.inputsize, self.outputsize) end
