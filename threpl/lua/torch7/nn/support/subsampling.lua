-- LeNet's subsampling: the sum of each window, times its plane's weight, plus its plane's bias.

local nn = require 'nn'
local parameters = require 'nn.support.parameters'
local planes = require 'nn.support.planes'
local pooling = require 'nn.support.pooling'
local kernels = require('threpl.call').service('kernels.pooling')

local subsampling = {}

--- `countName` is the field that holds the number of planes.
function subsampling.define(class, space, countName)
   local function measure(layer, input)
      local inputSizes, sizes, geometry = pooling.measure(layer, space, input)
      planes.count(layer, inputSizes, space:planeDim(sizes), layer.weight:nElement())
      return inputSizes, sizes, geometry
   end

   --- A parameter with each element repeated over its plane.
   local function stretched(layer, name, sizes)
      local shape, dim = {}, space:planeDim(sizes)
      for i = 1, #sizes do
         shape[i] = i == dim and sizes[i] or 1
      end
      return planes.vector(layer, name, sizes[dim]):contiguous():view(unpack(shape)):expand(unpack(sizes))
   end

   local function sums(input, result, sizes, geometry)
      kernels.total(
         space:view((planes.prepare(input, result, sizes))),
         space:view(result),
         false,
         false,
         unpack(geometry)
      )
      return result
   end

   local function byPlane(x, dim)
      for other = 1, x:dim() do
         if other ~= dim then x = x:sum(other) end
      end
      return x
   end

   function class:__init(count, ...)
      nn.Module.__init(self)
      self[countName] = planes.whole(self, count, countName, 1)
      space:store(self, 'd', 1, space:store(self, 'k', nil, ...))
      parameters.create(self, 'weight', self[countName])
      parameters.create(self, 'bias', self[countName])
      self:reset()
   end

   function class:reset(stdv) return parameters.draw(self, stdv, select(2, space:kernel(self))) end

   function class:updateOutput(input)
      local _, sizes, geometry = measure(self, input)
      sums(input, self.output, sizes, geometry)
      return self.output:cmul(stretched(self, 'weight', sizes)):add(stretched(self, 'bias', sizes))
   end

   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      local inputSizes, sizes, geometry = measure(self, input)
      local shares = input.new():cmul(planes.gradient(self, gradOutput, sizes), stretched(self, 'weight', sizes))
      self.gradInput:resize(unpack(inputSizes))
      kernels.spread(space:view(self.gradInput), space:view(shares), false, false, unpack(geometry))
      return self.gradInput
   end

   function class:accGradParameters(input, gradOutput, scale)
      local _, sizes, geometry = measure(self, input)
      local products = sums(input, input.new(), sizes, geometry):cmul(planes.gradient(self, gradOutput, sizes))
      self.gradWeight:add(scale or 1, byPlane(products, space:planeDim(sizes)))
      self.gradBias:add(scale or 1, byPlane(gradOutput, space:planeDim(sizes)))
   end
end

return subsampling
