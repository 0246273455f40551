-- Layers that undo a max pooling: each value returns to the cell that the maximum came from.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local saved = require 'nn.support.saved_indices'
local kernels = require('threpl.call').service('kernels.pooling')

local unpooling = {}

local SIZES = { T = 'time', H = 'height', W = 'width' }

function unpooling.define(class, space, poolingClass)
   function class:__init(pooling)
      nn.Module.__init(self)
      if torch.type(pooling) ~= poolingClass then
         expect.fail(self, 'the argument must be a %s module, but is %s', poolingClass, expect.describe(pooling))
      end
      if space:text(pooling, 'k'):gsub('x', ',') ~= space:text(pooling, 'd'):sub(3) then
         expect.fail(self, "the size of the pooling module's kernel must be equal to its stride")
      end
      self.pooling = pooling
   end

   function class:setParams()
      saved.restoreVolumetric(self.pooling)
      self.indices = planes.indices(self.pooling)
      for _, letter in ipairs(space.axes) do
         self['o' .. SIZES[letter]] = self.pooling['i' .. SIZES[letter]]
      end
   end

   local function outputSizes(layer, input)
      local sizes = planes.input(layer, input, space.rank)
      layer:setParams()
      if not layer.indices:isSize(input:size()) then
         expect.fail(
            layer,
            'size mismatch: the input is %s, but the last output of its pooling was %s',
            planes.text(sizes),
            expect.shape(layer.indices)
         )
      end
      for i, letter in ipairs(space.axes) do
         sizes[#sizes - space.rank + i] = layer['o' .. SIZES[letter]]
      end
      return sizes
   end

   function class:updateOutput(input)
      local source, result = planes.prepare(input, self.output, outputSizes(self, input))
      kernels.route(torch.type(self), result, source, self.indices, space.rank, false)
      return result
   end

   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      planes.gradient(self, gradOutput, outputSizes(self, input))
      local source, result = planes.prepare(gradOutput, self.gradInput, planes.sizes(input))
      kernels.pick(torch.type(self), source, result, self.indices, space.rank)
      return result
   end

   class.empty = require('nn.support.pooling').empty

   function class:__tostring__() return torch.type(self) .. ' associated to ' .. tostring(self.pooling) end
end

return unpooling
