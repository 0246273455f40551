-- The methods of convolution layers. `kernels/convolution` has the arithmetic.
--
-- A full convolution is the transpose of an ordinary one, so it runs the same kernels with its
-- input and output exchanged.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local planes = require 'nn.support.planes'
local windows = require 'nn.support.windows'
local service = require('threpl.call').service

local convolution = {}

local function field(layer, name) return expect.like(layer, layer[name], layer.output, name) end

local function zerosLike(x) return x.new(torch.LongStorage(x:dim()):fill(1)):zero():expandAs(x) end

--- The rule for the size of a full convolution's output. A `target` tensor overrides `adj`.
local function growing(layer, space, target)
   if target and expect.tensor(layer, target, 'second input'):dim() < space.rank then
      expect.fail(layer, 'the second input needs at least %d dimensions, but is %s', space.rank, expect.shape(target))
   end
   return function(size, reach, stride, pad, axis)
      local extra = target and (target:size(target:dim() - space.rank + axis) + 2 * pad - reach) % stride
      local name = 'adj' .. space.axes[axis]
      return (size - 1) * stride + reach - 2 * pad + (extra or planes.whole(layer, layer[name] or 0, name, 0))
   end
end

--- Only cudnn's constructor takes `groups`, but every dense convolution obeys the field.
local function groupsOf(layer) return layer.groups and planes.whole(layer, layer.groups, 'groups', 1) or 1 end

--- The weight decides the numbers of planes, since scripts prune layers by replacing it.
local function countPlanes(layer, weight, taps)
   local outputs, inputs, groups = weight:size(1), weight:nElement() / weight:size(1) / taps, groupsOf(layer)
   if outputs % groups ~= 0 then expect.fail(layer, '%d planes cannot be divided into %d groups', outputs, groups) end
   if inputs % 1 == 0 then return inputs * groups, outputs end
   expect.fail(layer, 'size mismatch: a %s weight cannot hold kernels of %d cells', expect.shape(weight), taps)
end

--- Makes a `kind` one that convolves each plane by itself, with as many kernels as the weight has rows.
function convolution.planewise(kind)
   kind.kernels = 'kernels.convolution.planewise'
   function kind.count(layer, weight, taps)
      local inputs, copies = countPlanes(layer, weight, taps)
      return inputs, inputs * copies
   end
   return kind
end

--- Gives a class the three passes. `kind` has the `space`, and may have:
---   full                    whether it is a full convolution
---   takesPadding            whether a script may set `padding`, for both axes
---   dense(layer, tensor, name, input)   the weight or its gradient, as `planes x planes x kernel`
---   collect(layer, dense)   adds what was accumulated in `dense` to gradWeight, if it is not a view of it
---   kernels                 another Python module to do the arithmetic
---   count(layer, weight, taps, inputSizes)   the numbers of input planes, output planes and, if it differs, biases
function convolution.passes(class, kind)
   local space, full, count = kind.space, kind.full, kind.count or countPlanes
   local kernels = service(kind.kernels or 'kernels.convolution')
   local dense = kind.dense or function(_, weight) return weight end
   local apply, reverse = 'forward', 'transposed'
   if full then
      apply, reverse = reverse, apply
   end

   local function measure(layer, input, weight)
      if kind.takesPadding and layer.padding then
         layer.padW, layer.padH, layer.padding = layer.padding, layer.padding, nil
      end
      local target
      if full and torch.type(input) == 'table' then
         input, target = expect.list(layer, input, 2)[1], input[2]
      end
      local sizes = planes.input(layer, input, space.rank)
      local inputs, outputs, biases = count(layer, weight, select(2, space:kernel(layer)), sizes)
      if full then
         inputs, outputs = outputs, inputs
      end
      local dim = space:planeDim(sizes)
      planes.count(layer, sizes, dim, inputs)
      local result, geometry = space:slide(layer, sizes, full and growing(layer, space, target) or windows.fitting)
      result[dim] = outputs
      return input, sizes, result, geometry, biases or outputs
   end

   local function denseField(layer, name, input) return dense(layer, field(layer, name), name, input) end

   local function inKernelOrder(input, output)
      if full then
         input, output = output, input
      end
      return space:view(input), space:view(output)
   end

   function class:updateOutput(input)
      local weight = denseField(self, 'weight', input)
      local x, _, sizes, geometry, biases = measure(self, input, weight)
      local bias = planes.vector(self, 'bias', biases)
      local wide, narrow = inKernelOrder(planes.prepare(x, self.output, sizes))
      kernels[apply](wide, narrow, weight, bias, groupsOf(self), unpack(geometry))
      return self.output
   end

   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      local weight = denseField(self, 'weight', input)
      local x, inputSizes, sizes, geometry = measure(self, input, weight)
      local gradInput = torch.isTensor(self.gradInput) and self.gradInput or self.gradInput[1] or x.new()
      gradOutput = planes.prepare(planes.gradient(self, gradOutput, sizes), gradInput, inputSizes)
      local wide, narrow = inKernelOrder(gradInput, gradOutput)
      kernels[reverse](wide, narrow, weight, nil, groupsOf(self), unpack(geometry))
      self.gradInput = rawequal(x, input) and gradInput or { gradInput, zerosLike(input[2]) }
      return self.gradInput
   end

   function class:accGradParameters(input, gradOutput, scale)
      local gradWeight = denseField(self, 'gradWeight', input)
      local x, _, sizes, geometry, biases = measure(self, input, gradWeight)
      local wide, narrow = inKernelOrder(x, planes.gradient(self, gradOutput, sizes))
      local gradBias = self.bias and planes.vector(self, 'gradBias', biases)
      kernels.accumulate(wide, narrow, gradWeight, gradBias, full, scale or 1, groupsOf(self), unpack(geometry))
      if kind.collect then kind.collect(self, gradWeight) end
   end
end

--- Creates and draws the parameters of a layer whose kernel is set. `...` are the weight's leading sizes.
function convolution.create(layer, space, ...)
   local sizes = { ... }
   for _, size in ipairs((space:kernel(layer))) do
      sizes[#sizes + 1] = size
   end
   parameters.create(layer, 'weight', unpack(sizes))
   parameters.create(layer, 'bias', layer.nOutputPlane)
   layer:reset()
end

--- Stores the numbers of planes, the kernel and the stride, and returns the remaining arguments.
function convolution.store(layer, space, nInputPlane, nOutputPlane, ...)
   planes.whole(layer, nInputPlane, 'nInputPlane', 1)
   planes.whole(layer, nOutputPlane, 'nOutputPlane', 1)
   layer.nInputPlane, layer.nOutputPlane = nInputPlane, nOutputPlane
   return space:store(layer, 'd', 1, space:store(layer, 'k', nil, ...))
end

--- The constructor of a full convolution, after that of nn.Module.
function convolution.createFull(layer, space, ...)
   space:store(layer, 'adj', 0, space:store(layer, 'pad', 0, convolution.store(layer, space, ...)))
   for _, letter in ipairs(space.arguments) do
      if layer['adj' .. letter] > layer['d' .. letter] - 1 then
         expect.fail(layer, 'adj%s must be smaller than d%s', letter, letter)
      end
   end
   -- Torch7 needs these buffers in a saved layer.
   layer.ones, layer.finput, layer.fgradInput = torch.Tensor(), torch.Tensor(), torch.Tensor()
   convolution.create(layer, space, layer.nInputPlane, layer.nOutputPlane)
end

function convolution.describe(layer, space, showsBias)
   local strided = space:differs(layer, 'd', 1) or space:differs(layer, 'pad', 0)
   return string.format(
      '%s(%d -> %d, %s%s%s%s%s)%s',
      torch.type(layer),
      layer.nInputPlane,
      layer.nOutputPlane,
      space:text(layer, 'k'),
      strided and space:text(layer, 'd') or '',
      space:textUnlessZero(layer, 'pad'),
      space:textUnlessZero(layer, 'adj'),
      space:textUnlessZero(layer, 'dilation'),
      showsBias and not layer.bias and ' without bias' or ''
   )
end

--- Gives a spatial or volumetric convolution everything but its constructor.
function convolution.define(class, kind)
   local space = kind.space
   convolution.passes(class, kind)

   function class:reset(stdv) return parameters.draw(self, stdv, self.nInputPlane * select(2, space:kernel(self))) end

   class.noBias = parameters.removeBias

   function class:clearState()
      return nn.Module.clearState(nn.utils.clear(self, 'finput', 'fgradInput', '_input', '_gradOutput'))
   end

   function class:__tostring__() return convolution.describe(self, space, space == windows.spatial) end
end

return convolution
