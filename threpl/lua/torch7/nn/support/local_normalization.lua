-- What the local normalisations share: a weighted mean over all planes, around each position.
--
-- They hold the same inner layers as in Torch7, which runs those of a saved model. Here only their weights are
-- used: every plane has the same, so the planes are added up first and one is filtered.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local kernels = require('threpl.call').service('kernels.convolution')

local neighbourhood = {}

function neighbourhood.store(layer, nInputPlane, kernel)
   layer.nInputPlane = planes.whole(layer, nInputPlane or 1, 'nInputPlane', 1)
   layer.kernel = expect.tensor(layer, kernel or torch.ones(9, 9), 'averaging kernel')
   if layer.kernel:dim() > 2 then
      expect.fail(layer, 'the averaging kernel must be 2D or 1D, but is %s', expect.shape(kernel))
   elseif layer.kernel:nElement() % 2 == 0 then
      expect.fail(layer, 'the averaging kernel must have ODD dimensions, but is %s', expect.shape(kernel))
   end
end

--- Appends to `steps` the layers that give every plane the weighted sum. A 1-D kernel is used along both axes.
function neighbourhood.addSum(steps, layer)
   local kernel, count = layer.kernel, layer.nInputPlane
   local height, width = kernel:size(1), kernel:size(kernel:dim())
   local function addFilter(filter)
      filter.weight:copy(kernel:contiguous():view(1, -1):expand(count, kernel:nElement()))
      filter.bias:zero()
      steps:add(filter)
   end
   steps:add(nn.SpatialZeroPadding((width - 1) / 2, (width - 1) / 2, (height - 1) / 2, (height - 1) / 2))
   if kernel:dim() == 1 then
      addFilter(nn.SpatialConvolutionMap(nn.tables.oneToOne(count), width, 1))
      width = 1
   end
   addFilter(nn.SpatialConvolution(count, 1, width, height))
   return steps:add(nn.Replicate(count, 1, 3))
end

--- The sum of the planes of `x`, as one plane. It may be `x` itself, or a buffer that the next call overwrites.
function neighbourhood.merge(layer, x)
   local dim = x:dim() - 2
   return x:size(dim) == 1 and x or buffers.typed(layer, '_merged', x):sum(x, dim)
end

local function filter(estimator, plane, isBackward)
   for _, step in ipairs(estimator.modules) do
      if step.weight then
         local kH, kW, result = step.kH, step.kW, (isBackward and step.gradInput or step.output):resizeAs(plane)
         local weight = step.weight:contiguous():view(-1):narrow(1, 1, kH * kW)
         local x, y = isBackward and result or plane, isBackward and plane or result
         kernels[isBackward and 'transposed' or 'forward'](
            x,
            y,
            weight,
            nil,
            1,
            kH,
            1,
            (kH - 1) / 2,
            1,
            kW,
            1,
            (kW - 1) / 2,
            1
         )
         plane = result
      end
   end
   return plane
end

--- A plane of the weighted sums around each position of `x`, in a buffer of the estimator's.
function neighbourhood.sum(layer, estimator, x) return filter(estimator, neighbourhood.merge(layer, x), false) end

--- The gradient that each plane of the input gets from that of the sums.
function neighbourhood.spread(estimator, gradient) return filter(estimator, gradient, true) end

--- A plane of how much of the kernel lies inside the input, which is less near the edges.
function neighbourhood.coverage(layer, input)
   local sizes = planes.input(layer, input, 2)
   planes.count(layer, sizes, #sizes - 2, layer.nInputPlane)
   if not (layer._coverage and layer._coverage:isSameSizeAs(input:narrow(#sizes - 2, 1, 1))) then
      layer._coverage = neighbourhood.sum(layer, layer.meanestimator, input:clone():fill(1)):clone()
   end
   return layer._coverage
end

--- Empties a layer's buffers and those of the named inner layers.
function neighbourhood.clear(layer, ...)
   for _, name in ipairs { ... } do
      layer[name]:clearState()
   end
   nn.utils.release(layer, 'ones', '_coef', 'localsums', 'adjustedsums', 'localstds', 'adjustedstds', 'thresholdedstds')
   layer._coverage, layer._merged, layer._roots, layer._inpsz = nil, nil, nil, nil
   layer.coef = layer.coef.new(1, 1, 1):zero()
   return nn.Module.clearState(layer)
end

return neighbourhood
