-- nn.TemporalConvolution(inputFrameSize, outputFrameSize, kW, [dW])
-- A 1-D convolution along the frames of `[batch x] frames x frameSize` data.

local convolution = require 'nn.support.convolution'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local planes = require 'nn.support.planes'
local space = require('nn.support.windows').temporal

local TemporalConvolution, parent = torch.class('nn.TemporalConvolution', 'nn.Module')

function TemporalConvolution:__init(inputFrameSize, outputFrameSize, kW, dW)
   parent.__init(self)
   self.inputFrameSize = planes.whole(self, inputFrameSize, 'inputFrameSize', 1)
   self.outputFrameSize = planes.whole(self, outputFrameSize, 'outputFrameSize', 1)
   space:store(self, 'd', 1, space:store(self, 'k', nil, kW, dW))
   parameters.create(self, 'weight', self.outputFrameSize, self.kW * self.inputFrameSize)
   parameters.create(self, 'bias', self.outputFrameSize)
   self:reset()
end

function TemporalConvolution:reset(stdv) return parameters.draw(self, stdv, self.kW * self.inputFrameSize) end

-- The gradients do not depend on the parameters, so sharing needs no detour.
function TemporalConvolution:sharedAccUpdateGradParameters(...) self:defaultAccUpdateGradParameters(...) end

local function dense(layer, weight, name)
   local size = layer.inputFrameSize
   if weight:dim() ~= 2 or weight:size(2) ~= layer.kW * size then
      expect.fail(
         layer,
         'size mismatch: the %s is %s, but its rows need %d frames of %d',
         name,
         expect.shape(weight),
         layer.kW,
         size
      )
   end
   return weight:unfold(2, size, size):transpose(2, 3)
end

convolution.passes(TemporalConvolution, { space = space, dense = dense })
