-- Layers that give each plane a new height and width.

local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local kernels = require('threpl.call').service('kernels.pooling')

local resizing = {}

--- The output's sizes, for a layer that wants this height and width.
function resizing.to(layer, input, height, width)
   local sizes = planes.input(layer, input, 2)
   sizes[#sizes - 1] = planes.whole(layer, height, "the output's height", 1)
   sizes[#sizes] = planes.whole(layer, width, "the output's width", 1)
   return sizes
end

--- The output's sizes, for a layer with a `scale_factor`.
function resizing.scaled(layer, input)
   local sizes = planes.input(layer, input, 2)
   sizes[#sizes - 1], sizes[#sizes] = sizes[#sizes - 1] * layer.scale_factor, sizes[#sizes] * layer.scale_factor
   return sizes
end

--- Gives a constructor's argument if it can multiply a size.
function resizing.factor(layer, value, name)
   if expect.number(layer, value, name) >= 1 and value % 1 == 0 then return value end
   expect.fail(layer, '%s must be a whole number of at least 1, but is %s', name, value)
end

--- A `run` that repeats each cell along the last `rank` axes. That is the transpose of summing over tiles.
function resizing.repeatCells(source, result, backward, scale, rank)
   local geometry = {}
   for i = 1, 4 * rank, 4 do
      geometry[i], geometry[i + 1], geometry[i + 2], geometry[i + 3] = scale, scale, 0, 1
   end
   if not backward then
      source, result = result, source
   end
   kernels[backward and 'total' or 'spread'](source, result, false, false, unpack(geometry))
end

--- Gives a class both passes. `run(layer, source, result, backward)` fills the result.
function resizing.define(class, outputSizes, run)
   function class:updateOutput(input)
      local source, result = planes.prepare(input, self.output, outputSizes(self, input))
      run(self, source, result, false)
      return result
   end

   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      planes.gradient(self, gradOutput, outputSizes(self, input))
      local source, result = planes.prepare(gradOutput, self.gradInput, planes.sizes(input))
      run(self, source, result, true)
      return result
   end
end

return resizing
