-- The layers that compare their input with each of several learned vectors.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local kernels = require('threpl.call').service('kernels.distances')

local distances = {}

--- Gives a class the passes of a function in `kernels/distances.py`. `inputDim` is the dimension of
--- the weight along which each vector lies.
function distances.define(class, name, inputDim)
   function class:reset(stdv) return parameters.draw(self, stdv, self.weight:size(1)) end

   function class:updateOutput(input)
      local count = self.weight:size(3 - inputDim)
      if expect.rows(self, input, self.weight:size(inputDim)) == 1 then
         self.output:resize(count)
      else
         self.output:resize(input:size(1), count)
      end
      kernels[name](self.output, input, self.weight)
      return self.output
   end

   local function arguments(self, input, gradOutput)
      local rank = expect.rows(self, input, self.weight:size(inputDim))
      local isStale = self.output:dim() ~= rank or rank == 2 and self.output:size(1) ~= input:size(1)
      if isStale or self.fastBackward == false then self:updateOutput(input) end
      return expect.gradient(self, gradOutput), input, self.output, self.weight
   end

   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      local gradient, x, y, weight = arguments(self, input, gradOutput)
      gradient = buffers.spareGradient(self, gradient)
      kernels[name .. '_backward'](self.gradInput:resizeAs(input), gradient, x, y, weight)
      return self.gradInput
   end

   function class:accGradParameters(input, gradOutput, scale)
      local gradient, x, y, weight = arguments(self, input, gradOutput)
      kernels[name .. '_accumulate'](self.gradWeight, buffers.sparedGradient(self, gradient), x, y, weight, scale or 1)
   end
end

return distances
