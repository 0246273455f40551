-- The family of layers that show their input at other sizes, without copying it if it is contiguous.

local expect = require 'nn.support.expect'

local reshaping = {}

--- The tensor that will be the view, and what it will show.
local function prepared(self, field, source, role)
   local view = self[field] or source.new()
   self[field] = view
   local shown = expect.like(self, source, view, role):contiguous()
   return view, shown
end

local function setNumInputDims(self, count)
   self.numInputDims = count
   return self
end

--- Gives a class `setNumInputDims(count)`: the rank of one sample, beyond which dimensions are the batch's.
function reshaping.knowsBatches(class) class.setNumInputDims = setNumInputDims end

--- Gives a class its passes. `sizesOf(self, input)` gives the output's sizes, as numbers or as a
--- LongStorage. `arrange(self, input)` may give the output as a view instead.
function reshaping.define(class, sizesOf, arrange)
   function class:updateOutput(input)
      if arrange then return self.output:set(arrange(self, expect.like(self, input, self.output))) end
      local view, shown = prepared(self, 'output', expect.tensor(self, input), 'input')
      return view:view(shown, sizesOf(self, input))
   end

   function class:updateGradInput(input, gradOutput)
      if expect.tensor(self, gradOutput, 'gradOutput'):nElement() ~= expect.tensor(self, input):nElement() then
         expect.fail(
            self,
            'size mismatch: the gradOutput is %s, but the input %s',
            expect.shape(gradOutput),
            expect.shape(input)
         )
      end
      local view, shown = prepared(self, 'gradInput', gradOutput, 'gradOutput')
      local sizes = input:size()
      return view:view(shown, sizes)
   end
end

return reshaping
