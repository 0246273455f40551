-- The family of layers that show their input at other sizes, without copying it if it is contiguous.

local expect = require 'nn.support.expect'

local reshaping = {}

local function show(self, field, source, ...)
   local view = self[field] or source.new()
   self[field] = view
   return view:view(expect.like(self, source, view, field == 'gradInput' and 'gradOutput' or nil):contiguous(), ...)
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
      return show(self, 'output', input, sizesOf(self, expect.tensor(self, input)))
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
      return show(self, 'gradInput', gradOutput, input:size())
   end
end

return reshaping
