-- The families of criterions whose arithmetic is in `kernels/losses.py`.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local kernels = require('threpl.call').service('kernels.losses')

local loss = {}

local function noSettings() end

--- What every criterion that can average starts with. `weights` is an optional vector.
function loss.init(self, sizeAverage, weights)
   nn.Criterion.__init(self)
   self.sizeAverage = sizeAverage ~= false
   if weights and expect.tensor(self, weights, 'weight'):dim() ~= 1 then
      expect.fail(self, 'weights input should be 1-D Tensor, but is %s', expect.shape(weights))
   end
   self.weights = weights or nil
end

--- Gives a target that may be a tensor or one number.
function loss.labels(self, target) return type(target) == 'number' and target or expect.tensor(self, target, 'target') end

--- Gives a class the passes of a loss with a term for each element. `settings(self)` gives the kernel's
--- last arguments. The target must be a tensor, unless `isLabelled`.
function loss.elementwise(class, name, settings, isLabelled)
   local forward, backward = kernels[name], kernels[name .. '_backward']
   settings = settings or noSettings

   local function arguments(self, input, target)
      target = isLabelled and loss.labels(self, target) or expect.tensor(self, target, 'target')
      return input, target, self.sizeAverage == false and 1 or input:nElement(), settings(self)
   end

   function class:updateOutput(input, target)
      self.output = forward(arguments(self, expect.real(self, input), target))
      return self.output
   end

   function class:updateGradInput(input, target)
      backward(self.gradInput:resizeAs(expect.real(self, input, self.gradInput)), arguments(self, input, target))
      return self.gradInput
   end
end

--- Gives a class the constructor and the passes of a loss on a table of two tensors, with a margin.
function loss.pairwise(class, name, defaultMargin)
   function class:__init(margin)
      loss.init(self)
      self.margin = expect.number(self, margin or defaultMargin, 'the margin')
      self.gradInput = { torch.Tensor(1):zero(), torch.Tensor(1):zero() }
   end

   local function arguments(self, input, target)
      local a, b = expect.pair(self, input)
      if not a:isSize(b:size()) then expect.fail(self, 'size mismatch between the inputs, %s', expect.shape(input)) end
      return a, b, loss.labels(self, target), self.sizeAverage ~= false, self.margin, torch._gen
   end

   function class:updateOutput(input, target)
      self.output = kernels[name](arguments(self, input, target))
      return self.output
   end

   function class:updateGradInput(input, target)
      local gradInput = buffers.gradInputs(self, { expect.pair(self, input) })
      kernels[name .. '_backward'](gradInput[1], gradInput[2], arguments(self, input, target))
      return gradInput
   end
end

return loss
