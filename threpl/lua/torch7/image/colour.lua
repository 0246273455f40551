-- Colour spaces and colour maps. Each conversion is called as `f([dst], src)`.

local image = require 'image'
local arguments = require 'image.arguments'
local kernels = require('threpl.call').service('kernels.image.colour')

local function conversion(name)
   return function(...)
      local dst, src = arguments.destination(1, ...)
      if not torch.isTensor(src) or src:dim() ~= 3 or src:size(1) < 3 then
         arguments.refuse(name, 'a 3xHxW tensor', src)
      end
      return arguments.deliver(dst, name == 'rgb2y' and kernels.luminance(src) or kernels.convert(src, name))
   end
end

--- The brightness of an RGB image, as 1xHxW.
image.rgb2y = conversion 'rgb2y'
--- RGB to brightness and two colour differences.
image.rgb2yuv = conversion 'rgb2yuv'
--- Brightness and two colour differences to RGB.
image.yuv2rgb = conversion 'yuv2rgb'
--- RGB to hue, saturation and lightness, each from 0 to 1.
image.rgb2hsl = conversion 'rgb2hsl'
--- Hue, saturation and lightness to RGB.
image.hsl2rgb = conversion 'hsl2rgb'
--- RGB to hue, saturation and value, each from 0 to 1.
image.rgb2hsv = conversion 'rgb2hsv'
--- Hue, saturation and value to RGB.
image.hsv2rgb = conversion 'hsv2rgb'
--- sRGB to CIE L*a*b*, with lightness from 0 to 100.
image.rgb2lab = conversion 'rgb2lab'
--- CIE L*a*b* to sRGB.
image.lab2rgb = conversion 'lab2rgb'
--- Each of red, green and blue as a share of their sum.
image.rgb2nrgb = conversion 'rgb2nrgb'

--- An Nx3 tensor of colours that are easy to tell apart.
function image.colormap(nbColor)
   return kernels.distinct(arguments.count('colormap', nbColor, 'the count')):type(torch.getdefaulttensortype())
end

--- An Nx3 tensor of colours from blue through green to red.
function image.jetColormap(nbColor)
   arguments.count('jetColormap', nbColor, 'the count')
   return kernels.jet(nbColor):type(torch.getdefaulttensortype())
end

--- image.y2jet([dst], src): Colours an image of levels, from 1 to its maximum, with the jet map.
function image.y2jet(...)
   local dst, src = arguments.destination(1, ...)
   local rank = torch.isTensor(src) and src:dim() or 0
   if rank == 0 or rank > 3 or rank == 3 and src:size(1) > 1 then
      arguments.refuse('y2jet', 'a W, HxW or 1xHxW tensor', src)
   end
   local top = src:max()
   arguments.count('y2jet', top, 'the highest level')
   return arguments.deliver(dst, kernels.colourise(src:contiguous():view(-1, src:size(rank)), image.jetColormap(top)))
end
