-- The methods of pooling layers. `kernels/pooling.py` has the arithmetic.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local kernels = require('threpl.call').service('kernels.pooling')

local pooling = {}

local INPUT_SIZES = { T = 'itime', H = 'iheight', W = 'iwidth' }

--- The sizes of the input and of the output, and the window.
function pooling.measure(layer, space, input)
   local sizes = planes.input(layer, input, space.rank)
   local round, padded = layer.ceil_mode and math.ceil or math.floor, space:differs(layer, 'pad', 0)
   return sizes,
      space:slide(layer, sizes, function(size, reach, stride, pad, axis)
         local letter = space.axes[axis]
         if 2 * pad > tonumber(layer['k' .. letter]) then
            expect.fail(
               layer,
               'pad should be smaller than half of kernel size, but pad%s is %d and k%s is %d',
               letter,
               pad,
               letter,
               layer['k' .. letter]
            )
         end
         local count = round((size + 2 * pad - reach) / stride) + 1
         return padded and (count - 1) * stride >= size + pad and count - 1 or count
      end)
end
local measure = pooling.measure

--- Gives a class `ceil` and `floor`, which choose whether a last, partial window counts.
function pooling.rounding(class)
   for name, mode in pairs { ceil = true, floor = false } do
      class[name] = function(self)
         self.ceil_mode = mode
         return self
      end
   end
end

function pooling.described(class, space)
   function class:__tostring__()
      return string.format(
         '%s(%s%s%s%s)',
         torch.type(self),
         space:text(self, 'k'),
         space:text(self, 'd'),
         space:textUnlessZero(self, 'pad'),
         space:textUnlessZero(self, 'dilation')
      )
   end
end

--- The older name of `clearState`.
function pooling.empty(layer) return layer:clearState() end

--- Gives a class that keeps `indices` its backward pass. `outputSizes(layer, input)` checks the input.
function pooling.routed(class, space, outputSizes)
   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      local sizes = outputSizes(self, input)
      local indices = planes.keptIndices(self, sizes)
      local source, result =
         planes.prepare(planes.gradient(self, gradOutput, sizes), self.gradInput, planes.sizes(input))
      kernels.route(torch.type(self), space:view(result), space:view(source), space:view(indices), space.rank, true)
      return result
   end

   function class:clearState() return nn.Module.clearState(nn.utils.clear(self, 'indices')) end

   class.empty = pooling.empty
end

function pooling.maximum(class, space)
   function class:updateOutput(input)
      local inputSizes, sizes, geometry = measure(self, space, input)
      for i, letter in ipairs(space.planesLast and {} or space.axes) do
         self[INPUT_SIZES[letter]] = inputSizes[#sizes - space.rank + i] -- for unpooling
      end
      local indices = planes.indices(self):resize(unpack(sizes))
      local source, result = planes.prepare(input, self.output, sizes)
      kernels.maximum(space:view(source), space:view(result), space:view(indices), unpack(geometry))
      return result
   end

   pooling.routed(class, space, function(layer, input) return (select(2, measure(layer, space, input))) end)
end

--- The constructor of a max pooling with padding, after that of nn.Module.
function pooling.createMaximum(layer, space, ...)
   space:store(layer, 'pad', 0, space:store(layer, 'd', 'k', space:store(layer, 'k', nil, ...)))
   layer.ceil_mode, layer.indices = false, torch.LongTensor()
end

function pooling.average(class, space)
   function class:updateOutput(input)
      local _, sizes, geometry = measure(self, space, input)
      local source, result = planes.prepare(input, self.output, sizes)
      kernels.total(source, result, true, self.count_include_pad ~= false, unpack(geometry))
      return result
   end

   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      local inputSizes, sizes, geometry = measure(self, space, input)
      local source, result = planes.prepare(planes.gradient(self, gradOutput, sizes), self.gradInput, inputSizes)
      kernels.spread(result, source, true, self.count_include_pad ~= false, unpack(geometry))
      return result
   end

   class.empty = pooling.empty
end

return pooling
