-- cudnn's layers and criterions, where they differ from nn's.

local cudnn = require 'cudnn'
local nn = require 'nn'
local convolution = require 'nn.support.convolution'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local upgrades = require 'nn.support.upgrades'
local windows = require 'nn.support.windows'

local function itself(layer) return layer end

for name, twin in pairs(upgrades.equivalents) do
   local class = torch.class(name, twin, cudnn)
   class.__version = getmetatable(class).__version
   -- These choose among the GPU's algorithms, or drop its descriptors.
   class.fastest, class.setMode, class.resetMode, class.clearDesc = itself, itself, itself, itself
   class.resetWeightDescriptors = itself
end

function cudnn.SpatialConvolution:__init(nInputPlane, nOutputPlane, kW, kH, dW, dH, padW, padH, groups)
   nn.Module.__init(self)
   convolution.store(self, windows.spatial, nInputPlane, nOutputPlane, kW, kH, dW, dH)
   windows.spatial:store(self, 'pad', 0, padW, padH)
   self.groups = planes.whole(self, groups or 1, 'groups', 1)
   if nInputPlane % self.groups ~= 0 or nOutputPlane % self.groups ~= 0 then
      expect.fail(self, '%d and %d planes cannot be divided into %d groups', nInputPlane, nOutputPlane, groups)
   end
   convolution.create(self, windows.spatial, nOutputPlane, nInputPlane / self.groups)
end

-- nn's passes honour a padding, although its constructor takes none.
function cudnn.TemporalConvolution:__init(inputFrameSize, outputFrameSize, kW, dW, pad)
   nn.TemporalConvolution.__init(self, inputFrameSize, outputFrameSize, kW, dW)
   self.padW = planes.whole(self, pad or 0, 'the padding', 0)
end

function cudnn.SpatialAveragePooling:__init(kW, kH, dW, dH, ...)
   nn.SpatialAveragePooling.__init(self, kW, kH, dW or kW, dH or kH, ...)
end

function cudnn.VolumetricAveragePooling:__init(...)
   nn.VolumetricAveragePooling.__init(self, ...)
   windows.volumetric:store(self, 'pad', 0, select(7, ...))
end

function cudnn.SpatialCrossMapLRN:__init(size, ...) nn.SpatialCrossMapLRN.__init(self, size or 5, ...) end

for _, class in ipairs { cudnn.SoftMax, cudnn.LogSoftMax } do
   function class:__init()
      nn.Module.__init(self)
      self.mode = 'CUDNN_SOFTMAX_MODE_INSTANCE'
   end
end

function cudnn.ClippedReLU:__init(ceiling, inplace)
   nn.HardTanh.__init(self, 0, expect.number(self, ceiling, 'the ceiling'), inplace)
   self.ceiling = ceiling
end

function cudnn.SpatialCrossEntropyCriterion:__init(weights)
   nn.CrossEntropyCriterion.__init(self)
   self.nll = nn.SpatialClassNLLCriterion(weights)
   self.slsm = self.lsm -- its name in cudnn
end

for name, class in pairs(require 'nn.support.cudnn_volumetric') do
   cudnn[name] = class
end

function cudnn.SpatialDivisiveNormalization()
   error('cudnn.SpatialDivisiveNormalization calls functions that cuDNN never had: use nn.SpatialDivisiveNormalization')
end
