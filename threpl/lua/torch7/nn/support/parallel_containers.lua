-- The family of containers whose modules run side by side.

local buffers = require 'nn.support.buffers'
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

--- `self[field]` as a list of at most `count` entries.
local function trimmed(self, field, count)
   local list = type(self[field]) == 'table' and self[field] or {}
   for i = #list, count + 1, -1 do
      list[i] = nil
   end
   self[field] = list
   return list
end

--- For `join`: the output is the list of the modules' outputs.
function branches.listOutputs(self, outputs, count)
   local list = trimmed(self, 'output', count)
   for i = 1, count do
      list[i] = outputs[i]
   end
end

--- For `take`: the gradInput is the list of the modules' gradients.
function branches.listGradient(self, gradient, i) trimmed(self, 'gradInput', #self.modules)[i] = gradient end

local function addGradient(self, gradient, _, isFirst)
   if not gradient then return end -- a first layer may have been told to skip its gradInput
   self.gradInput = (isFirst and buffers.copyOf or buffers.accumulate)(self.gradInput, gradient)
end

--- Gives a container its passes, from these functions:
--   count(self, input)                  how many modules run; by default all
--   feed(self, input, i)                what module i gets; by default the whole input
--   join(self, outputs, count)          sets `self.output`
--   divide(self, gradOutput, count)     the list of the modules' gradOutputs
--   prepare(self, input)                readies `self.gradInput`, before any module runs; optional
--   take(self, gradient, i, isFirst)    puts module i's gradient in `self.gradInput`; by default adds it to the others
function branches.define(class, rule)
   local countOf, feed, join, divide = rule.count or moduleCount, rule.feed or wholeInput, rule.join, rule.divide
   local prepare, take = rule.prepare, rule.take or addGradient

   function class:updateOutput(input)
      local outputs, count = {}, countOf(self, input)
      for i = 1, count do
         outputs[i] = self:rethrowErrors(self.modules[i], i, 'updateOutput', feed(self, input, i))
      end
      join(self, outputs, count)
      return self.output
   end

   -- Each gradient is taken before the next module runs, which may write to the same buffer.
   local function propagate(self, method, input, gradOutput, scale)
      local count, isFirst = countOf(self, input), true
      local shares = divide(self, gradOutput, count)
      if prepare then prepare(self, input) end
      for i = 1, count do
         local gradient = self:rethrowErrors(self.modules[i], i, method, feed(self, input, i), shares[i], scale)
         take(self, gradient, i, isFirst)
         isFirst = isFirst and not gradient
      end
      return self.gradInput
   end

   local function accumulate(self, method, input, gradOutput, amount)
      local count = countOf(self, input)
      local shares = divide(self, gradOutput, count)
      for i = 1, count do
         self:rethrowErrors(self.modules[i], i, method, feed(self, input, i), shares[i], amount)
      end
   end

   function class:updateGradInput(input, gradOutput) return propagate(self, 'updateGradInput', input, gradOutput) end

   -- As in Torch7, only the containers that fan one input out call their modules' own `backward`.
   if not rule.feed then
      function class:backward(input, gradOutput, scale)
         return propagate(self, 'backward', input, gradOutput, scale or 1)
      end
   end

   function class:accGradParameters(input, gradOutput, scale)
      accumulate(self, 'accGradParameters', input, gradOutput, scale or 1)
   end

   function class:accUpdateGradParameters(input, gradOutput, learningRate)
      accumulate(self, 'accUpdateGradParameters', input, gradOutput, learningRate or 1)
   end

   class.__tostring__ = printing.branches
end

return branches
