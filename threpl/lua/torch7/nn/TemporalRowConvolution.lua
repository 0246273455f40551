-- nn.TemporalRowConvolution(inputFrameSize, kW, [dW], [featFirst])
-- A 1-D convolution of each feature by itself, in `[batch x] frames x features` data. `featFirst` swaps those two.

local convolution = require 'nn.support.convolution'
local parameters = require 'nn.support.parameters'
local planes = require 'nn.support.planes'
local windows = require 'nn.support.windows'

local TemporalRowConvolution, parent = torch.class('nn.TemporalRowConvolution', 'nn.Module')

function TemporalRowConvolution:__init(inputFrameSize, kW, dW, featFirst)
   parent.__init(self)
   self.inputFrameSize, self.featFirst = planes.whole(self, inputFrameSize, 'inputFrameSize', 1), not not featFirst
   windows.temporal:store(self, 'd', 1, windows.temporal:store(self, 'k', nil, kW, dW))
   parameters.create(self, 'weight', self.inputFrameSize, 1, self.kW)
   parameters.create(self, 'bias', self.inputFrameSize)
   self:reset()
end

function TemporalRowConvolution:reset(stdv) return parameters.draw(self, stdv, self.kW * self.inputFrameSize) end

TemporalRowConvolution.noBias = parameters.removeBias

local function passesAlong(space)
   local passes = {}
   convolution.passes(
      passes,
      convolution.planewise {
         space = space,
         dense = function(_, weight) return weight:transpose(1, 2) end,
      }
   )
   return passes
end

local framesFirst, featuresFirst = passesAlong(windows.temporal), passesAlong(windows.rows)
for name in pairs(framesFirst) do
   TemporalRowConvolution[name] = function(self, ...)
      return (self.featFirst and featuresFirst or framesFirst)[name](self, ...)
   end
end

function TemporalRowConvolution:__tostring__()
   return string.format(
      '%s(%d, %d%s)%s',
      torch.type(self),
      self.inputFrameSize,
      self.kW,
      self.dW ~= 1 and ', ' .. self.dW or '',
      self.bias and '' or ' without bias'
   )
end
