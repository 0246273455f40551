-- The family of layers whose output has the size of their input.

local declarations = require 'nn.support.declarations'
local expect = require 'nn.support.expect'
local kernels = require('threpl.call').service('kernels.activations')

local activation = { kernels = kernels }

--- A pass that is one tensor method, such as `output:tanh(input)`.
function activation.method(name)
   return function(result, ...) result[name](result, ...) end
end

local function pass(given) return type(given) == 'string' and kernels[given] or given end

--- Declares a class (see `declarations.lua`), and gives it its two passes. Each is a function, or the name of one in
--- `kernels/activations.py`.
--   forward    f(output, input, settings...)
--   backward   f(gradInput, gradOutput, input, settings...); by default the forward name plus `_backward`
--   from       'output' if the backward pass takes the output in the place of the input
--   arguments  gives what the passes take in the place of the numbers among the settings
function activation.define(class, rule)
   local forward, backward = pass(rule.forward), pass(rule.backward or rule.forward .. '_backward')
   local numbers, mayOverwrite = declarations.declare(class, rule)
   local settings, fromOutput = rule.arguments or numbers, rule.from == 'output'

   function class:updateOutput(input)
      local output = self.output
      expect.real(self, input, output)
      if mayOverwrite and self.inplace then
         output:set(input)
      else
         output:resizeAs(input)
      end
      forward(output, input, settings(self))
      return output
   end

   function class:updateGradInput(input, gradOutput)
      local gradInput, source = self.gradInput, input
      if fromOutput then
         source = expect.output(self)
      else
         expect.like(self, input, gradInput)
      end
      expect.like(self, gradOutput, gradInput, 'gradOutput')
      if mayOverwrite and self.inplace and gradOutput:isSameSizeAs(source) then
         gradInput:set(gradOutput)
      else
         gradInput:resizeAs(source)
      end
      backward(gradInput, gradOutput, source, settings(self))
      return gradInput
   end
end

--- Defines a softmax. One that came from cudnn may have its `mode` that normalises each whole sample.
function activation.softMax(class, name)
   local function bySample(kernel)
      return function(result, a, b, isWhole)
         if not isWhole or result:dim() < 3 then return kernel(result, a, b) end
         local rows = result:dim() == 4 and result:size(1) or 1
         kernel(result:view(rows, -1), a:contiguous():view(rows, -1), b and b:contiguous():view(rows, -1))
      end
   end
   local forward = bySample(function(output, input) kernels[name](output, input) end)
   activation.define(class, {
      forward = function(output, input, isWhole) forward(output, input, nil, isWhole) end,
      backward = bySample(kernels[name .. '_backward']),
      from = 'output',
      thnn = true,
      arguments = function(layer) return layer.mode == 'CUDNN_SOFTMAX_MODE_INSTANCE' end,
   })
end

return activation
