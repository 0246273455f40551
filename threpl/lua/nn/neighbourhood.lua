-- What the local normalisations share: a weighted mean over all planes, around each position.
--
-- They are built from the same inner layers as in Torch7, which runs those of a saved model.

local torch = require 'torch'
local nn = require 'nn'
local expect = require 'nn.expect'
local planes = require 'nn.planes'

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

--- How much of the kernel lies inside the input, at each of its elements. It is less near the edges.
function neighbourhood.coverage(layer, input)
   local sizes = planes.input(layer, input, 2)
   planes.count(layer, sizes, #sizes - 2, layer.nInputPlane)
   if not (layer._coverage and layer._coverage:isSameSizeAs(input)) then
      local ones = input.new(input:size()):fill(1)
      layer._coverage = ones:copy(layer.meanestimator:updateOutput(ones))
   end
   return layer._coverage
end

--- The gradient at the input of an estimator, from that of its output divided by the coverage.
function neighbourhood.backward(layer, estimator, input, gradient)
   local adjusted = torch.cdiv(gradient, layer._coverage)
   return estimator:updateGradInput(input, adjusted:viewAs(estimator.output))
end

--- Empties a layer's buffers and those of the named inner layers.
function neighbourhood.clear(layer, ...)
   for _, name in ipairs {...} do layer[name]:clearState() end
   nn.utils.release(layer, 'ones', '_coef', 'localsums', 'adjustedsums', 'localstds', 'adjustedstds', 'thresholdedstds')
   layer._coverage, layer._inpsz, layer.coef = nil, nil, layer.coef.new(1, 1, 1):zero()
   return nn.Module.clearState(layer)
end

return neighbourhood
