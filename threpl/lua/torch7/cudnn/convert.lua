-- Moving a network's layers between nn's classes and cudnn's.

local cudnn = require 'cudnn'
local nn = require 'nn'
local upgrades = require 'nn.support.upgrades'

local NOT_CONVERTED = {
   TemporalConvolution = true,
   ClippedReLU = true,
   SpatialSoftMax = true,
   SpatialLogSoftMax = true,
}

local function convert(layer, backend)
   local name = torch.type(layer):match(backend == nn and '^cudnn%.(.*)' or '^nn%.(.*)')
   if name == 'SpatialConvolutionMM' then name = 'SpatialConvolution' end
   if not name or not upgrades.equivalents['cudnn.' .. name] or NOT_CONVERTED[name] then return end
   if backend == cudnn then
      torch.setmetatable(layer, 'cudnn.' .. name)
   else
      upgrades.upgrade(layer, 'cudnn.' .. name)
   end
end

--- Moves a network's layers to `backend`, which is `cudnn` or `nn`, except those that `excluded(layer)` picks.
--- The network is anything that has a `replace` method.
function cudnn.convert(network, backend, excluded)
   if backend ~= nn and backend ~= cudnn then error('cudnn.convert: the second argument must be nn or cudnn') end
   if type(network) ~= 'table' or not network.replace then
      error('cudnn.convert: the first argument must be a module, or have a replace method')
   end
   return network:replace(function(layer)
      if not (excluded and excluded(layer)) then convert(layer, backend) end
      return layer
   end)
end
