-- nn.SpatialCrossMapLRN(size, [alpha = 1e-4], [beta = 0.75], [k = 1])
-- Divides each cell by (k + alpha * m) ^ beta, where m is its mean square over `size` neighbouring planes.

local nn = require 'nn'
local declarations = require 'nn.support.declarations'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local kernels = require('threpl.call').service('kernels.response_norm')

local SpatialCrossMapLRN, parent = torch.class('nn.SpatialCrossMapLRN', 'nn.Module')

function SpatialCrossMapLRN:__init(size, ...)
   parent.__init(self)
   declarations.store(self, SpatialCrossMapLRN, size or 0, ...)
   self.size = size -- which may be set later, as in Torch7
end

declarations.declare(SpatialCrossMapLRN, { settings = 'size alpha=1e-4 beta=0.75 k=1', pytorch = 'LocalResponseNorm' })

function SpatialCrossMapLRN:updateOutput(input)
   local source, result = planes.prepare(input, self.output, planes.input(self, input, 2))
   self.scale = (self.scale or input.new()):resizeAs(source)
   kernels.forward(source, result, self.scale, self.size, self.alpha, self.beta, self.k)
   return result
end

function SpatialCrossMapLRN:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local sizes = planes.input(self, input, 2)
   if not self.scale or self.scale:nElement() ~= input:nElement() then
      expect.fail(self, 'call forward on this input of %s first', planes.text(sizes))
   end
   local source, result = planes.prepare(planes.gradient(self, gradOutput, sizes), self.gradInput, sizes)
   kernels.backward(input, source, result, self.scale:viewAs(input), self.size, self.alpha, self.beta)
   return result
end

function SpatialCrossMapLRN:clearState()
   return parent.clearState(nn.utils.clear(self, 'scale', 'paddedRatio', 'accumRatio'))
end

expect.settings(SpatialCrossMapLRN, { size = 'size' })
