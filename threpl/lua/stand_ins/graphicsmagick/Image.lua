-- gm.Image([file] or [tensor, colours, layout]): A picture. Methods that change it return it.

local service = require('threpl.call').service('magick')

local Image = {}

local behaviour = {
   __index = function(_, name)
      return Image[name]
         or name:find('^%l') and name ~= 'path' and function()
            error("threpl's graphicsmagick.Image has no method " .. name)
         end
         or nil
   end,
}

function Image.new(source, ...)
   local self = setmetatable({ _settings = { format = 'XC', depth = 8, gamma = 0, colorspace = 'RGB' } }, behaviour)
   if type(source) == 'string' then return self:load(source) end
   return source and self:fromTensor(source, ...) or self
end

--- The pixels, from 0 to 1: grey or RGB planes, and then perhaps an alpha plane.
local function pixels(self) return rawget(self, '_pixels') or error('this Image is empty: load a picture first') end

local function change(self, x)
   self._pixels = x
   return self
end

local function adopt(self, path, x, settings)
   self.path, self._settings = path, settings
   return change(self, x)
end

function Image:load(path) return adopt(self, path, service.read(path)) end
function Image:fromString(bytes) return adopt(self, '<blob>', service.decode(bytes, 'the blob')) end

function Image:fromBlob(blob, size)
   return self:fromString(type(blob) == 'string' and blob:sub(1, size) or require('ffi').string(blob, size))
end

local SPACES = { 'I', 'IA', 'RGB', 'RGBA' }

function Image:fromTensor(x, space, layout)
   local planes = (layout == 'DHW' and x or x:permute(3, 1, 2))
   space = space or SPACES[planes:size(1)]
   if not space or #space ~= planes:size(1) then error('fromTensor: Tensor depth must match color space') end
   local order = {}
   for letter in SPACES[#space]:gmatch('.') do
      order[#order + 1] = space:find(letter) or error('fromTensor: the colours ' .. space .. ' are not supported')
   end
   planes = planes:index(1, torch.LongTensor(order)):float()
   self.path = '<tensor>'
   return change(self, planes:div(torch.type(x) == 'torch.ByteTensor' and 255 or 1):clamp(0, 1))
end

function Image:toTensor(kind, space, layout)
   kind = kind or 'byte'
   if kind ~= 'byte' and kind ~= 'float' and kind ~= 'double' then error('toTensor: unknown data type ' .. kind) end
   local x = service.channels(pixels(self), space or 'RGB')
   if kind == 'byte' then x:mul(255):round() end
   if layout ~= 'DHW' then x = x:permute(2, 3, 1):contiguous() end
   return x[kind](x)
end

function Image:toString(quality) return service.encode(pixels(self), self._settings, self._settings.format, quality) end

function Image:toBlob(quality)
   local bytes = self:toString(quality)
   return bytes, #bytes
end

function Image:save(path, quality)
   service.save(path, pixels(self), self._settings, quality or 85)
   return self
end

function Image:clone()
   local settings = {}
   for name, value in pairs(self._settings) do
      settings[name] = value
   end
   return adopt(Image.new(), self.path, pixels(self):clone(), settings)
end

--- image:size([width], [height], [filter], [blur]): Gives the width and the height, or resizes. One number alone is the
--- longer side if it is the first, and else the shorter.
function Image:size(width, height, filter, blur)
   local high, wide = pixels(self):size(2), pixels(self):size(3)
   if not (width or height) then return wide, high end
   if not (width and height) then
      local side, old = width or height, (width and math.max or math.min)(wide, high)
      width, height = side * wide / old, side * high / old
   end
   return change(self, service.resize(pixels(self), width, height, filter, blur))
end

for _, name in ipairs { 'format', 'depth', 'gamma', 'colorspace', 'samplingFactors', 'interlace' } do
   Image[name] = function(self, value)
      if value == nil then return self._settings[name] end
      if name == 'colorspace' and value ~= 'RGB' and value ~= 'sRGB' then
         error("threpl's graphicsmagick.Image has no colour space " .. value)
      end
      self._settings[name] = value
      return self
   end
end

local TYPES = { 'Grayscale', 'GrayscaleMatte', 'TrueColor', 'TrueColorMatte' }

function Image:type(wanted)
   if not wanted then return TYPES[pixels(self):size(1)] end
   for count, name in ipairs(TYPES) do
      if name == wanted then return change(self, service.channels(pixels(self), SPACES[count])) end
   end
   error("threpl's graphicsmagick.Image has no type " .. wanted)
end

--- image:profile(name, [data]): Gives the colour profile; or converts the pixels to another, and keeps that.
function Image:profile(_, data)
   local old = self._settings.profile
   if not data then return old end
   self._settings.profile = data
   return old and old ~= data and change(self, service.reprofile(pixels(self), old, data)) or self
end

function Image:removeProfile()
   self._settings.profile = nil
   return self
end

function Image:flip() return change(self, require('image').vflip(pixels(self))) end
function Image:flop() return change(self, require('image').hflip(pixels(self))) end

function Image:crop(width, height, x, y)
   return change(self, pixels(self):narrow(3, (x or 0) + 1, width):narrow(2, (y or 0) + 1, height):clone())
end

local function colours(x) return x:narrow(1, 1, x:size(1) < 3 and 1 or 3) end

function Image:gammaCorrection(gamma)
   colours(pixels(self)):pow(1 / gamma)
   return self
end

function Image:unsharpMask(_, sigma, amount, threshold)
   service.sharpen(colours(pixels(self)), sigma, amount, threshold)
   return self
end

return setmetatable(Image, { __call = function(_, ...) return Image.new(...) end })
