-- `cudnn` under --cpu-as-gpu. Each layer is a subclass of its nn equivalent, under cudnn's name,
-- since scripts look for layers by name.

require 'cunn'
local nn = require 'nn'
local upgrades = require 'nn.support.upgrades'
local expect = require 'nn.support.expect'

local cudnn = { version = 5110, benchmark = false, fastest = false, verbose = false }
rawset(_G, 'cudnn', cudnn)

local function itself(layer) return layer end

for name, twin in pairs(upgrades.equivalents) do
   local class = torch.class(name, twin, cudnn)
   class.__version = getmetatable(class).__version
   -- These choose among the GPU's algorithms, or drop its descriptors.
   class.fastest, class.setMode, class.resetMode, class.clearDesc = itself, itself, itself, itself
end

require('cpu_as_gpu.convolutions').extend(cudnn)

function cudnn.SpatialAveragePooling:__init(kW, kH, dW, dH, ...)
   nn.SpatialAveragePooling.__init(self, kW, kH, dW or kW, dH or kH, ...)
end

function cudnn.VolumetricAveragePooling:__init(...)
   nn.VolumetricAveragePooling.__init(self, ...)
   require('nn.support.windows').volumetric:store(self, 'pad', 0, select(7, ...))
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
end

for name, class in pairs(require 'nn.support.cudnn_recurrent') do
   cudnn[name] = class
end

for name in
   ([[SpatialDivisiveNormalization VolumetricSoftMax VolumetricLogSoftMax
   VolumetricCrossEntropyCriterion]]):gmatch('%a+')
do
   cudnn[name] = function() error('cudnn.' .. name .. ' has no CPU equivalent, so --cpu-as-gpu cannot run it') end
end

local NOT_CONVERTED = {
   TemporalConvolution = true,
   ClippedReLU = true,
   SpatialSoftMax = true,
   SpatialLogSoftMax = true,
}

--- Moves a network's layers to `backend`, which is `cudnn` or `nn`, except those that `excluded(layer)` picks.
function cudnn.convert(network, backend, excluded)
   if backend ~= nn and backend ~= cudnn then error('cudnn.convert: the second argument must be nn or cudnn') end
   if not torch.isTypeOf(network, 'nn.Module') then error('cudnn.convert: the first argument must be a module') end
   network:apply(function(layer)
      local name = torch.type(layer):match(backend == nn and '^cudnn%.(.*)' or '^nn%.(.*)')
      if name == 'SpatialConvolutionMM' then name = 'SpatialConvolution' end
      local isKnown = name and upgrades.equivalents['cudnn.' .. name] and not NOT_CONVERTED[name]
      if not isKnown or excluded and excluded(layer) then return end
      if backend == cudnn then return torch.setmetatable(layer, 'cudnn.' .. name) end
      upgrades.upgrade(layer, 'cudnn.' .. name)
   end)
   return network
end

return cudnn
