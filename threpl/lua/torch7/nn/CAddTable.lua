-- nn.CAddTable([inplace])
-- The sum of a table of tensors. In place, it adds into the first.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local CAddTable, parent = torch.class('nn.CAddTable', 'nn.Module')

function CAddTable:__init(inplace)
   parent.__init(self)
   self.gradInput, self.inplace = {}, inplace
end

function CAddTable:updateOutput(input)
   local output = self.output
   local sum = expect.like(self, expect.list(self, input)[1], output)
   if self.inplace then
      output:set(sum)
   elseif #input == 1 then
      output:resizeAs(sum):copy(sum)
   end
   for i = 2, #input do
      sum = output:add(sum, tonumber(input[i]) or expect.like(self, input[i], output))
   end
   return output
end

function CAddTable:updateGradInput(input, gradOutput)
   expect.tensor(self, gradOutput, 'gradOutput')
   if self.inplace then
      self.gradInput = {}
      for i = 1, #expect.list(self, input) do
         self.gradInput[i] = gradOutput.new():set(gradOutput)
      end
   else
      for _, gradient in ipairs(buffers.gradInputs(self, input)) do
         gradient:copy(gradOutput)
      end
   end
   return self.gradInput
end
