-- nn.Sequential()
-- A chain of modules, each fed with the output of the one before.

local printing = require 'nn.support.printing'
local expect = require 'nn.support.expect'

local Sequential = torch.class('nn.Sequential', 'nn.Container')

local function adoptEnds(self)
   local first, last = self.modules[1], self.modules[#self.modules]
   if first then
      self.gradInput, self.output = first.gradInput, last.output
   else
      self.gradInput, self.output = torch.Tensor(), torch.Tensor()
   end
end

local function checkPosition(self, index, last)
   if type(index) ~= 'number' or index < 1 or index > last or index % 1 ~= 0 then
      expect.fail(self, 'index %s out of range: it has %d modules', tostring(index), #self.modules)
   end
   return index
end

--- Appends a module, and returns the container.
function Sequential:add(module)
   table.insert(self.modules, expect.module(self, module))
   adoptEnds(self)
   return self
end

--- Puts a module at a position, by default the end.
function Sequential:insert(module, index)
   local afterLast = #self.modules + 1
   table.insert(self.modules, checkPosition(self, index or afterLast, afterLast), expect.module(self, module))
   adoptEnds(self)
end

--- Takes out the module at a position, by default the last.
function Sequential:remove(index)
   table.remove(self.modules, checkPosition(self, index or #self.modules, #self.modules))
   adoptEnds(self)
end

function Sequential:updateOutput(input)
   local modules, value = self.modules, input
   for i = 1, #modules do
      value = self:rethrowErrors(modules[i], i, 'updateOutput', value)
   end
   self.output = value
   return value
end

--- Calls a method on each module from the last to the first, handing each the gradient from the one after.
local function sweep(self, method, input, gradient, amount)
   local modules = self.modules
   for i = #modules, 1, -1 do
      local module, fed = modules[i], input
      if i > 1 then fed = modules[i - 1].output end
      local returned = self:rethrowErrors(module, i, method, fed, gradient, amount)
      if method == 'backward' and i > 1 then module.gradInput = returned end
      if method == 'backward' or method == 'updateGradInput' then
         gradient = returned
      else
         gradient = module.gradInput
      end
   end
   return gradient
end

function Sequential:updateGradInput(input, gradOutput)
   self.gradInput = sweep(self, 'updateGradInput', input, gradOutput)
   return self.gradInput
end

function Sequential:backward(input, gradOutput, scale)
   self.gradInput = sweep(self, 'backward', input, gradOutput, scale or 1)
   return self.gradInput
end

function Sequential:accGradParameters(input, gradOutput, scale)
   sweep(self, 'accGradParameters', input, gradOutput, scale or 1)
end

function Sequential:accUpdateGradParameters(input, gradOutput, learningRate)
   sweep(self, 'accUpdateGradParameters', input, gradOutput, learningRate)
end

function Sequential:__len() return #self.modules end

function Sequential:__tostring__() return printing.chain('nn.Sequential', self.modules) end
