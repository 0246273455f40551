-- nn.SelectTable(index)
-- One entry of a table. A negative index counts from the end.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local SelectTable, parent = torch.class('nn.SelectTable', 'nn.Module')

function SelectTable:__init(index)
   parent.__init(self)
   self.index, self.gradInput = index, {}
end

local function keyOf(self, input)
   local index = self.index
   if index == nil then expect.fail(self, 'an index is needed') end
   return type(index) == 'number' and index < 0 and #expect.list(self, input) + index + 1 or index
end

function SelectTable:updateOutput(input)
   self.output = expect.entry(self, input, keyOf(self, input))
   return self.output
end

function SelectTable:updateGradInput(input, gradOutput)
   self.gradInput = buffers.zerosLike(self.gradInput, input)
   nn.utils.recursiveCopy(expect.entry(self, self.gradInput, keyOf(self, input)), gradOutput)
   return self.gradInput
end

buffers.borrowed(SelectTable)

function SelectTable:__tostring__() return string.format('%s(%s)', torch.type(self), self.index) end
