-- nn.SpatialFractionalMaxPooling(poolSizeW, poolSizeH, outW, outH)
-- Maxima over windows at random, nearly even steps. If `outW` and `outH` are below 1, they are
-- fractions of the input's size.

local torch = require 'torch'
local expect = require 'nn.expect'
local planes = require 'nn.planes'
local resizing = require 'nn.resizing'
local kernels = require('threpl.call').service('kernels.uneven_pooling')

local Fractional, parent = torch.class('nn.SpatialFractionalMaxPooling', 'nn.Module')

function Fractional:__init(poolSizeW, poolSizeH, outW, outH)
   parent.__init(self)
   self.poolSizeW = planes.whole(self, poolSizeW, 'poolSizeW', 2)
   self.poolSizeH = planes.whole(self, poolSizeH, 'poolSizeH', 2)
   self.newRandomPool = false -- despite its name, true keeps the old windows
   if math.min(expect.number(self, outW, 'outW'), expect.number(self, outH, 'outH')) >= 1 then
      self.outW, self.outH = outW, outH
   elseif math.min(outW, outH) > 0 and math.max(outW, outH) < 1 then
      self.ratioW, self.ratioH = outW, outH
   else
      expect.fail(self, 'expected two sizes, or two ratios between 0 and 1, but got %s and %s', outW, outH)
   end
end

--- Keeps the same windows from one pass to the next, or stops doing so if given false.
function Fractional:fixPoolingRegions(fixed)
   self.newRandomPool = fixed ~= false
   return self
end

local function outputSizes(layer, input)
   local height, width = select(-2, unpack(planes.input(layer, input, 2)))
   local sizes = resizing.to(layer, input, layer.outH or height * layer.ratioH, layer.outW or width * layer.ratioW)
   if sizes[#sizes - 1] + layer.poolSizeH > height or sizes[#sizes] + layer.poolSizeW > width then
      expect.fail(layer, 'the input is too small: with %dx%d windows, an input of %s cannot give an output of %s',
         layer.poolSizeH, layer.poolSizeW, expect.shape(input), planes.text(sizes))
   end
   return sizes
end

function Fractional:updateOutput(input)
   local sizes = outputSizes(self, input)
   local shape = torch.LongStorage {#sizes == 4 and sizes[1] or 1, sizes[#sizes - 2], 2}
   self.randomSamples = self.randomSamples or input.new()
   if not (self.newRandomPool and self.randomSamples:isSize(shape)) then self.randomSamples:resize(shape):uniform() end
   local source, result = planes.prepare(input, self.output, sizes)
   local indices = planes.indices(self):resize(unpack(sizes))
   kernels.fractional(source, result, indices, self.randomSamples, self.poolSizeH, self.poolSizeW)
   return result
end

require('nn.pooling').routed(Fractional, require('nn.windows').spatial, outputSizes)

function Fractional:clearState()
   self.indices, self.randomSamples = nil, nil
   return parent.clearState(self)
end

function Fractional:__tostring__()
   return string.format('%s(%dx%d, %d,%d)', torch.type(self), self.outW or self.ratioW, self.outH or self.ratioH,
      self.poolSizeW, self.poolSizeH)
end
