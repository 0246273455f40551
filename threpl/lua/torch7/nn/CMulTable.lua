-- nn.CMulTable()
-- The elementwise product of a table of tensors.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local CMulTable, parent = torch.class('nn.CMulTable', 'nn.Module')

function CMulTable:__init()
   parent.__init(self)
   self.gradInput = {}
end

function CMulTable:updateOutput(input)
   local output = self.output
   local product = expect.like(self, expect.list(self, input)[1], output)
   if #input == 1 then output:resizeAs(product):copy(product) end
   for i = 2, #input do
      product = output:cmul(product, expect.like(self, input[i], output))
   end
   return output
end

function CMulTable:updateGradInput(input, gradOutput)
   expect.tensor(self, gradOutput, 'gradOutput')
   for i, gradient in ipairs(buffers.gradInputs(self, input)) do
      -- A product takes the size of its first factor, so other sizes go by way of a copy.
      local product = #input > 1 and gradOutput:isSameSizeAs(gradient) and gradOutput or gradient:copy(gradOutput)
      for j = 1, #input do
         if j ~= i then product = gradient:cmul(product, input[j]) end
      end
   end
   return self.gradInput
end
