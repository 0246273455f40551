-- Scaling, cropping, shifting, flipping and rotation. Each takes an optional destination first.

local image = require 'image'
local arguments = require 'image.arguments'
local call = require 'threpl.call'

local kernels, scaling = call.service('kernels.image.geometry'), call.service('kernels.image.scaling')
local deliver, destination, number = arguments.deliver, arguments.destination, arguments.number

--- For the functions whose destination gives the size of the result.
local function sizeOfDestination(name, dst, src)
   local height, width = arguments.image(name, dst)
   if dst:dim() ~= src:dim() or dst:dim() == 3 and dst:size(1) ~= src:size(1) then
      error(
         ('image.%s: src and dst depths do not match: %s and %s'):format(
            name,
            arguments.describe(src),
            arguments.describe(dst)
         )
      )
   end
   return height, width
end

--- The new height and width, from a longer side, 'WxH', '^shorter side', '*factor' or '*n/d'.
local function parseSize(size, height, width)
   local text = (type(size) == 'string' or type(size) == 'number') and tostring(size) or ''
   local times, over = tonumber(text) and tonumber(size), math.max(height, width)
   if not times then
      local wide, high = text:match('(%d+)x(%d+)')
      if wide then return tonumber(high), tonumber(wide) end
      times, over = text:match('%^(%d+)'), math.min(height, width)
   end
   if not times then
      times, over = text:match('%*(%d+)/(0*[1-9]%d*)')
   end
   if not times then
      times, over = tonumber(text:match('%*(.+)') or ''), 1
   end
   if not times then
      arguments.refuse('scale', "a width and a height, or a size such as 64, '64x48', '^64' or '*1/2'", size)
   end
   return height * times / over, width * times / over
end

function image.scale(...)
   local dst, src, first, second, mode = destination(1, ...)
   local height, width = arguments.image('scale', src)
   if dst then
      mode, height, width = first, sizeOfDestination('scale', dst, src)
   elseif type(second) == 'number' or mode then
      width, height = first, second
   else
      mode, height, width = second, parseSize(first, height, width)
   end
   height, width = math.max(number('scale', height, 'the height'), 1), math.max(number('scale', width, 'the width'), 1)
   mode = arguments.choice('scale', mode, 'mode', { 'bilinear', 'bicubic', 'simple' })
   return deliver(dst, scaling.scale(src, height, width, mode))
end

local ANCHORS = { c = { 0.5, 0.5 }, tl = { 0, 0 }, tr = { 1, 0 }, bl = { 0, 1 }, br = { 1, 1 } }

function image.crop(...)
   local dst, src, x, y, right, bottom = destination(1, ...)
   local height, width = arguments.image('crop', src)
   if type(x) == 'string' and not tonumber(x) then
      local anchor = ANCHORS[arguments.choice('crop', x, 'the format', { 'c', 'tl', 'tr', 'bl', 'br' })]
      local wide, high = number('crop', y, 'the width'), number('crop', right, 'the height')
      x, y = math.floor((width - wide) * anchor[1]), math.floor((height - high) * anchor[2])
      right, bottom = x + wide, y + high
   end
   x, y = number('crop', x, 'x1'), number('crop', y, 'y1')
   if dst and not right then
      height, width = sizeOfDestination('crop', dst, src)
   else
      height, width = number('crop', bottom, 'y2') - y, number('crop', right, 'x2') - x
   end
   local part = kernels.crop(src, x, y, width, height)
   return dst and image.scale(dst, part) or part
end

--- image.translate([dst], src, x, y): Shifts an image right and down, and fills the gap with black.
function image.translate(...)
   local dst, src, x, y = destination(1, ...)
   arguments.image('translate', src)
   return deliver(dst, kernels.translate(src, number('translate', x, 'x'), number('translate', y, 'y')))
end

--- image.hflip([dst], src): Mirrors an image left to right.
function image.hflip(...)
   local dst, src = destination(1, ...)
   arguments.image('hflip', src)
   return deliver(dst, kernels.flip(src, -1))
end

--- image.vflip([dst], src): Turns an image upside down.
function image.vflip(...)
   local dst, src = destination(1, ...)
   arguments.image('vflip', src)
   return deliver(dst, kernels.flip(src, -2))
end

--- image.flip([dst], src, dim): Reverses any tensor along a dimension.
function image.flip(...)
   local dst, src, dim = destination(1, ...)
   if not torch.isTensor(src) then arguments.refuse('flip', 'a tensor', src) end
   dim = arguments.count('flip', dim, 'the dimension')
   if dim > src:dim() then arguments.refuse('flip', ('at least %d dimensions'):format(dim), src) end
   return deliver(dst, kernels.flip(src, dim - 1))
end

local function isBilinear(name, mode, role)
   return arguments.choice(name, mode, role, { 'simple', 'bilinear' }) == 'bilinear'
end

--- image.rotate([dst], src, theta, ['simple'|'bilinear']): Turns an image anticlockwise by an angle in radians.
function image.rotate(...)
   local dst, src, theta, mode = destination(1, ...)
   arguments.image('rotate', src)
   return deliver(dst, kernels.rotate(src, number('rotate', theta, 'theta'), isBilinear('rotate', mode, 'mode')))
end

local function unwind(name, dst, src, interpolation, mode)
   local height = math.max(arguments.image(name, src))
   local width = height
   if dst then
      height, width = sizeOfDestination(name, dst, src)
   end
   local bilinear = isBilinear(name, interpolation, 'interpolation')
   local full = arguments.choice(name, mode, 'mode', { 'valid', 'full' }) == 'full'
   return deliver(dst, kernels.polar(src, height, width, name == 'logpolar', bilinear, full))
end

--- image.polar([dst], src, ['simple'|'bilinear'], ['valid'|'full']): Angles in rows and distances in columns.
function image.polar(...) return unwind('polar', destination(1, ...)) end

--- Like `image.polar`, with distances on a logarithmic scale.
function image.logpolar(...) return unwind('logpolar', destination(1, ...)) end
