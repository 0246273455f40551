-- nn.NarrowTable(offset, [length])
-- A run of a table's entries. The default length is 1.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local NarrowTable, parent = torch.class('nn.NarrowTable', 'nn.Module')

function NarrowTable:__init(offset, length)
   parent.__init(self)
   self.offset, self.length = expect.number(self, offset, 'the offset'), expect.size(self, length or 1, 'the length')
   self.output, self.gradInput = {}, {}
end

function NarrowTable:updateOutput(input)
   self.output = {}
   local available = torch.isTensor(input) and self.length or #expect.list(self, input) - self.offset + 1
   for i = 1, math.min(self.length, available) do
      self.output[i] = expect.entry(self, input, self.offset + i - 1)
   end
   return self.output
end

function NarrowTable:updateGradInput(input, gradOutput)
   local old, gradients = self.gradInput, {}
   for i = 1, #expect.list(self, input) do
      local place = i - self.offset + 1
      if place >= 1 and place <= self.length then
         gradients[i] = expect.entry(self, gradOutput, place, 'gradOutput')
      else
         gradients[i] = buffers.zerosLike(old[i], input[i])
      end
   end
   self.gradInput = gradients
   return gradients
end

buffers.borrowed(NarrowTable)
