-- nn.UpSampling(scale | {[odepth = D], oheight = H, owidth = W}, [mode = 'nearest'])
-- Enlarges a batch of pictures or of volumes. The mode 'linear' interpolates with the corners aligned, and only it
-- takes sizes.

local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local resizing = require 'nn.support.resizing'
local kernels = require('threpl.call').service('kernels.rescaling')

local UpSampling, parent = torch.class('nn.UpSampling', 'nn.Module')

local INTERPOLATES = { linear = true, bilinear = true, trilinear = true }
local SIZES = { 'owidth', 'oheight', 'odepth' } -- from a tensor's last dimension

function UpSampling:__init(size, mode)
   parent.__init(self)
   self.mode = INTERPOLATES[mode] and 'linear' or 'nearest'
   if torch.type(size) ~= 'table' then
      self.scale_factor = resizing.factor(self, size, 'scale_factor')
   elseif self.mode == 'nearest' then
      expect.fail(self, "sizes need the mode 'linear', and 'nearest' needs a scale")
   else
      for _, name in ipairs { unpack(SIZES, 1, size.odepth and 3 or 2) } do
         self[name] = planes.whole(self, size[name], name, 1)
      end
   end
   self.inputSize, self.outputSize = torch.LongStorage(5):fill(0), torch.LongStorage(5):fill(0) -- for Torch7
end

local function outputSizes(layer, input)
   local sizes = planes.input(layer, input, 3)
   for dim = 3, #sizes do
      local name = SIZES[#sizes - dim + 1]
      sizes[dim] = layer.scale_factor and layer.scale_factor * sizes[dim] or planes.whole(layer, layer[name], name, 1)
   end
   return sizes
end

resizing.define(UpSampling, outputSizes, function(layer, source, result, backward)
   local rank = source:dim() - 2
   if layer.mode == 'nearest' then return resizing.repeatCells(source, result, backward, layer.scale_factor, rank) end
   kernels[rank == 2 and 'rescale' or 'rescale_volumes'](source, result, 'bilinear', backward)
end)

function UpSampling:__tostring__()
   local size = self.scale_factor and self.scale_factor .. 'x'
      or (self.odepth and self.odepth .. 'x' or '') .. self.oheight .. 'x' .. self.owidth
   return string.format('%s(%s, %s)', torch.type(self), size, self.mode)
end
