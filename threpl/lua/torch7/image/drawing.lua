-- Text and rectangles.

local image = require 'image'
local arguments = require 'image.arguments'
local kernels = require('threpl.call').service('kernels.image.drawing')

local RED = { 255, 0, 0 }

local function canvas(name, src, options)
   if not torch.isTensor(src) or src:dim() ~= 3 or src:size(1) ~= 3 then
      arguments.refuse(name, 'a 3xHxW tensor', src)
   end
   if type(options) ~= 'table' then arguments.refuse(name, 'a table of options', options) end
   return options.inplace and src or src:clone()
end

local function components(name, colour)
   if torch.isTensor(colour) then colour = colour:totable() end
   if type(colour) ~= 'table' or #colour < 3 then arguments.refuse(name, 'a colour such as {255, 0, 0}', colour) end
   local function level(i) return arguments.number(name, colour[i], 'each part of a colour') end
   return level(1), level(2), level(3)
end

--- Writes text with its top left corner at x and y; options: color, bg, size, wrap, inplace.
function image.drawText(src, text, x, y, options)
   local name = 'drawText'
   options = options or {}
   local result = canvas(name, src, options)
   if not text or tostring(text):find('^%s*$') then return result end
   local red, green, blue = components(name, options.color or RED)
   local background = options.bg and { components(name, options.bg) } or {}
   if math.min(0, unpack(background)) < 0 then background = {} end
   kernels.text(
      result,
      tostring(text),
      arguments.number(name, x or 1, 'x'),
      arguments.number(name, y or 1, 'y'),
      arguments.count(name, options.size or 1, 'the size'),
      options.wrap ~= false,
      red,
      green,
      blue,
      unpack(background)
   )
   return result
end

--- Outlines the rectangle between two corners; options: color, lineWidth, inplace.
function image.drawRect(src, x1, y1, x2, y2, options)
   local name = 'drawRect'
   options = options or {}
   local result, numbers = canvas(name, src, options), { x1, y1, x2, y2, options.lineWidth or 1 }
   if not (x1 and y1 and x2 and y2) then return result end
   for i, role in ipairs { 'x1', 'y1', 'x2', 'y2', 'lineWidth' } do
      arguments.number(name, numbers[i], role)
   end
   kernels.rectangle(result, x1, y1, x2, y2, numbers[5], components(name, options.color or RED))
   return result
end
