-- The family of layers whose output is a copy of a part or a rearrangement of their input.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local slicing = {}

--- Gives a class its passes. `viewOf(self, x)` views, in a tensor of the input's size, what the output holds.
function slicing.define(class, viewOf)
   function class:updateOutput(input)
      local view = viewOf(self, expect.tensor(self, input))
      return buffers.typed(self, 'output', input):resizeAs(view):copy(view)
   end

   function class:updateGradInput(input, gradOutput)
      local gradInput = buffers.typed(self, 'gradInput', expect.tensor(self, input)):resizeAs(input)
      local view = viewOf(self, gradInput)
      if view:nElement() < gradInput:nElement() then gradInput:zero() end
      view:copy(expect.tensor(self, gradOutput, 'gradOutput'))
      return gradInput
   end
end

return slicing
