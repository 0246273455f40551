-- Resampling an image along a flow field.

local image = require 'image'
local arguments = require 'image.arguments'
local kernels = require('threpl.call').service('kernels.image.warping')

local function resample(name, dst, src, field, mode, relative, border, padding)
   mode = arguments.choice(name, mode, 'mode', { 'bilinear', 'simple', 'bicubic', 'lanczos' })
   local pads = arguments.choice(name, border, 'clamp_mode', { 'clamp', 'pad' }) == 'pad'
   if padding and not pads then error(("image.%s: a pad_value needs the clamp_mode 'pad'"):format(name)) end
   local result = kernels.warp(src, field, mode, relative, pads, arguments.number(name, padding or 0, 'pad_value'))
   if not dst or src:dim() == 3 then return arguments.deliver(dst, result) end
   return dst:resize(1, result:size(1), result:size(2)):copy(result)[1]
end

--- image.warp([dst], src, field, [mode], [offset], [clamp_mode], [pad_value]): Reads src at a 2xHxW field of y and x.
function image.warp(...)
   local dst, src, field, mode, relative, border, padding = arguments.destination(2, ...)
   arguments.image('warp', src)
   if not torch.isTensor(field) then arguments.refuse('warp', 'a 2xHxW tensor for the field', field) end
   return resample('warp', dst, src, field, mode, relative ~= false, border, padding)
end

--- Each position's distance before the middle of an axis.
local function fromMiddle(length)
   return length == 1 and torch.zeros(1) or torch.linspace(-1, 1, length):mul((1 - length) / 2)
end

--- image.affinetransform([dst], src, matrix, [mode], [translation], [clamp_mode], [pad_value]): Maps y and x linearly.
function image.affinetransform(...)
   local name = 'affinetransform'
   local dst, src, matrix, mode, translation, border, padding = arguments.destination(2, ...)
   local height, width = arguments.image(name, src)
   if not torch.isTensor(matrix) or matrix:dim() ~= 2 or matrix:size(1) ~= 2 or matrix:size(2) ~= 2 then
      arguments.refuse(name, 'a 2x2 tensor for the matrix', matrix)
   end
   local shift = torch.isTensor(translation) and translation:totable() or translation or { 0, 0 }
   if type(shift) ~= 'table' or #shift ~= 2 then arguments.refuse(name, 'a translation of y and x', translation) end

   local field = torch.Tensor(2, height, width)
   field[1]:copy(fromMiddle(height):view(height, 1):expand(height, width))
   field[2]:copy(fromMiddle(width):view(1, width):expand(height, width))
   field:add(-1, matrix:typeAs(field) * field:view(2, -1))
   for axis = 1, 2 do
      field[axis]:add(-arguments.number(name, shift[axis], 'the translation'))
   end
   return resample(name, dst, src, field, mode, true, border, padding)
end
