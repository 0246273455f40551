-- nn.TemporalDynamicKMaxPooling(minK, [factor = 0])
-- Keeps the k largest values of each feature of `[batch x] frames x features` data, in their order.
-- k is `factor` times the number of frames, and at least minK.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'

local KMaxPooling, parent = torch.class('nn.TemporalDynamicKMaxPooling', 'nn.Module')

function KMaxPooling:__init(minK, factor)
   parent.__init(self)
   self.minK, self.factor = minK, expect.number(self, factor or 0, 'the factor')
end

local function outputSizes(layer, input)
   local sizes = planes.input(layer, input, 1)
   local frames = sizes[#sizes - 1]
   local k = math.max(layer.minK, math.ceil(layer.factor * frames), 1)
   if k > frames then expect.fail(layer, 'the input is too small: %s has no %d frames', planes.text(sizes), k) end
   sizes[#sizes - 1] = k
   return sizes, #sizes - 1
end

function KMaxPooling:updateOutput(input)
   local sizes, dim = outputSizes(self, input)
   local _, ranking = input:sort(dim, true)
   self.indices = ranking:narrow(dim, 1, sizes[dim]):sort(dim)
   self.output = input:gather(dim, self.indices)
   return self.output
end

function KMaxPooling:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local sizes, dim = outputSizes(self, input)
   local indices = planes.keptIndices(self, sizes)
   local source, result = planes.prepare(planes.gradient(self, gradOutput, sizes), self.gradInput, planes.sizes(input))
   return result:zero():scatter(dim, indices, source)
end

function KMaxPooling:clearState() return parent.clearState(nn.utils.clear(self, 'indices')) end

expect.settings(KMaxPooling, { minK = 'minK' })
