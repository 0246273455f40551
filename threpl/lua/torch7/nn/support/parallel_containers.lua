-- The family of containers whose modules run side by side.

local nn = require 'nn'
local printing = require 'nn.support.printing'
local expect = require 'nn.support.expect'

local branches = {}

local function moduleCount(self) return #self.modules end

local function wholeInput(_, input) return input end

--- For `feed`: each module gets its own entry of the input. It is for the module to refuse a nil.
function branches.ownEntry(self, input, i)
   if type(input) == 'table' then return input[i] end
   return expect.entry(self, input, i)
end

--- For `divide`: the gradOutput is already a list.
function branches.listed(self, gradOutput, count)
   if type(gradOutput) ~= 'table' then expect.entry(self, gradOutput, count, 'gradOutput') end
   return gradOutput
end

local function refill(self, field, values, count)
   local list = type(self[field]) == 'table' and self[field] or {}
   for i = 1, math.max(count, #list) do
      list[i] = values[i]
   end
   self[field] = list
end

--- For `join`: the output is the list of the modules' outputs.
function branches.listOutputs(self, outputs, count) refill(self, 'output', outputs, count) end

--- For `merge`: the gradInput is the list of the modules' gradients.
function branches.listGradients(self, gradients, count) refill(self, 'gradInput', gradients, count) end

local function sumGradients(self, gradients, count)
   local sum
   for i = 1, count do
      if gradients[i] and sum then
         nn.utils.recursiveAdd(sum, 1, gradients[i])
      elseif gradients[i] then -- a first layer may have been told to skip its gradInput
         sum = nn.utils.recursiveCopy(self.gradInput, gradients[i])
         self.gradInput = sum
      end
   end
end

--- Gives a container its passes, from these functions:
--   count(self, input)                     how many modules run; by default all
--   feed(self, input, i)                   what module i gets; by default the whole input
--   join(self, outputs, count)             sets `self.output`
--   divide(self, gradOutput, count)        the list of the modules' gradOutputs
--   merge(self, gradients, count, input)   sets `self.gradInput`; by default to their sum
function branches.define(class, rule)
   local countOf, feed, join, divide = rule.count or moduleCount, rule.feed or wholeInput, rule.join, rule.divide
   local merge = rule.merge or sumGradients

   function class:updateOutput(input)
      local outputs, count = {}, countOf(self, input)
      for i = 1, count do
         outputs[i] = self:rethrowErrors(self.modules[i], i, 'updateOutput', feed(self, input, i))
      end
      join(self, outputs, count)
      return self.output
   end

   local function sweep(self, method, input, gradOutput, amount)
      local results, count = {}, countOf(self, input)
      local shares = divide(self, gradOutput, count)
      for i = 1, count do
         results[i] = self:rethrowErrors(self.modules[i], i, method, feed(self, input, i), shares[i], amount)
      end
      return results, count, input
   end

   function class:updateGradInput(input, gradOutput)
      merge(self, sweep(self, 'updateGradInput', input, gradOutput))
      return self.gradInput
   end

   -- As in Torch7, only the containers that fan one input out call their modules' own `backward`.
   if not rule.feed then
      function class:backward(input, gradOutput, scale)
         merge(self, sweep(self, 'backward', input, gradOutput, scale or 1))
         return self.gradInput
      end
   end

   function class:accGradParameters(input, gradOutput, scale)
      sweep(self, 'accGradParameters', input, gradOutput, scale or 1)
   end

   function class:accUpdateGradParameters(input, gradOutput, learningRate)
      sweep(self, 'accUpdateGradParameters', input, gradOutput, learningRate or 1)
   end

   class.__tostring__ = printing.branches
end

return branches
