-- Fractional max pooling. Its arguments start from a tensor's last dimension, whatever their letters.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local pooling = require 'nn.support.pooling'
local kernels = require('threpl.call').service('kernels.uneven_pooling')

local fractional = {}

function fractional.define(class, space)
   local letters, rank = space.arguments, space.rank

   function class:__init(...)
      nn.Module.__init(self)
      local wanted = {}
      for i, letter in ipairs(letters) do
         self['poolSize' .. letter] = planes.whole(self, (select(i, ...)), 'poolSize' .. letter, 2)
         wanted[i] = expect.number(self, (select(rank + i, ...)), 'out' .. letter)
      end
      local least, most = math.min(unpack(wanted)), math.max(unpack(wanted))
      if least <= 0 or least < 1 and most >= 1 then
         expect.fail(self, 'expected sizes, or ratios between 0 and 1, but got %s', table.concat(wanted, ' and '))
      end
      for i, letter in ipairs(letters) do
         self[(least >= 1 and 'out' or 'ratio') .. letter] = wanted[i]
      end
      self.newRandomPool = false -- despite its name, true keeps the old windows
   end

   --- Keeps the same windows from one pass to the next, or stops doing so if given false.
   function class:fixPoolingRegions(fixed)
      self.newRandomPool = fixed ~= false
      return self
   end

   --- The sizes of the output and of a window, in a tensor's order.
   local function outputSizes(layer, input)
      local sizes, window, fits = planes.input(layer, input, rank), {}, true
      for i, letter in ipairs(letters) do
         local dim, taps = #sizes - i + 1, layer['poolSize' .. letter]
         local count = math.floor(layer['out' .. letter] or sizes[dim] * layer['ratio' .. letter])
         fits = fits and count >= 1 and count + taps <= sizes[dim]
         sizes[dim], window[rank - i + 1] = count, taps
      end
      if fits then return sizes, window end
      expect.fail(
         layer,
         'the input is too small: with %s windows, an input of %s cannot give an output of %s',
         planes.text(window),
         expect.shape(input),
         planes.text(sizes)
      )
   end

   function class:updateOutput(input)
      local sizes, window = outputSizes(self, input)
      local shape = torch.LongStorage { #sizes == rank + 2 and sizes[1] or 1, sizes[#sizes - rank], rank }
      local samples = buffers.typed(self, 'randomSamples', input)
      if not (self.newRandomPool and samples:isSize(shape)) then samples:resize(shape):uniform() end
      local source, result = planes.prepare(input, self.output, sizes)
      kernels.fractional(source, result, planes.indices(self):resize(unpack(sizes)), samples, unpack(window))
      return result
   end

   pooling.routed(class, space, outputSizes)

   function class:clearState()
      self.indices, self.randomSamples = nil, nil
      return nn.Module.clearState(self)
   end

   function class:__tostring__()
      local sizes, window = {}, {}
      for i, letter in ipairs(letters) do
         sizes[i] = math.floor(self['out' .. letter] or self['ratio' .. letter])
         window[i] = self['poolSize' .. letter]
      end
      return string.format('%s(%s, %s)', torch.type(self), planes.text(sizes), table.concat(window, ','))
   end
end

return fractional
