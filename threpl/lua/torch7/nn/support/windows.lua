-- The sliding window of a convolution or a pooling, in one, two or three dimensions.
--
-- A setting is a prefix and a letter, as in `kW`. Arguments give width before height, and tensors
-- have height before width.

local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'

local windows = {}

local Space = {}
Space.__index = Space

local LEAST = { k = 1, d = 1, dilation = 1, pad = -2 ^ 31, adj = 0 }

local function newSpace(arguments, axes, planesLast)
   return setmetatable({ arguments = arguments, axes = axes, rank = #axes, planesLast = planesLast }, Space)
end

windows.temporal = newSpace({ 'W' }, { 'W' }, true)
windows.rows = newSpace({ 'W' }, { 'W' })
windows.spatial = newSpace({ 'W', 'H' }, { 'H', 'W' })
windows.volumetric = newSpace({ 'T', 'W', 'H' }, { 'T', 'H', 'W' })

-- Every pass reads them all, and joining the strings would take longer than that.
local NAMES = {}
for prefix in pairs(LEAST) do
   NAMES[prefix] = { T = prefix .. 'T', H = prefix .. 'H', W = prefix .. 'W' }
end

local function setting(layer, prefix, letter, default)
   local name = NAMES[prefix][letter]
   return planes.whole(layer, layer[name] or default, name, LEAST[prefix])
end

--- Stores one setting from a constructor's arguments, and returns the rest of them. `default` is
--- a number, or the prefix of another setting.
function Space:store(layer, prefix, default, ...)
   for i, letter in ipairs(self.arguments) do
      layer[prefix .. letter] = select(i, ...) or (type(default) == 'string' and layer[default .. letter] or default)
   end
   return select(self.rank + 1, ...)
end

--- The kernel's sizes, in a tensor's order, and their product.
function Space:kernel(layer)
   local sizes, count = {}, 1
   for i, letter in ipairs(self.axes) do
      sizes[i] = setting(layer, 'k', letter)
      count = count * sizes[i]
   end
   return sizes, count
end

function Space:planeDim(sizes) return self.planesLast and #sizes or #sizes - self.rank end

--- A tensor as the kernels want it, with the planes before the axes that the window moves along.
function Space:view(x) return self.planesLast and x:transpose(x:dim() - 1, x:dim()) or x end

--- The output's sizes, and the window as the kernels take it. `count(size, reach, stride, pad, axis)`
--- gives the output's size along one axis.
function Space:slide(layer, sizes, count)
   local result, geometry, fits = { unpack(sizes) }, {}, true
   local before = #sizes - self.rank - (self.planesLast and 1 or 0)
   for i, letter in ipairs(self.axes) do
      local taps, stride = setting(layer, 'k', letter), setting(layer, 'd', letter)
      local pad, dilation = setting(layer, 'pad', letter, 0), setting(layer, 'dilation', letter, 1)
      geometry[4 * i - 3], geometry[4 * i - 2], geometry[4 * i - 1], geometry[4 * i] = taps, stride, pad, dilation
      result[before + i] = count(sizes[before + i], (taps - 1) * dilation + 1, stride, pad, i)
      fits = fits and result[before + i] > 0
   end
   if not fits then
      expect.fail(
         layer,
         'the input is too small: with a %s kernel, an input of %s would give an output of %s',
         planes.text((self:kernel(layer))),
         planes.text(sizes),
         planes.text(result)
      )
   end
   return result, geometry
end

--- How many whole windows fit along an axis.
function windows.fitting(size, reach, stride, pad) return math.floor((size + 2 * pad - reach) / stride) + 1 end

--- Whether a setting is anything but `usual`.
function Space:differs(layer, prefix, usual)
   for _, letter in ipairs(self.arguments) do
      if (layer[prefix .. letter] or usual) ~= usual then return true end
   end
   return false
end

--- A setting as `tostring` shows it: `3x3` for the kernel, and `, 2,2` for the others.
function Space:text(layer, prefix)
   local values = {}
   for i, letter in ipairs(self.arguments) do
      values[i] = layer[prefix .. letter]
   end
   return prefix == 'k' and table.concat(values, 'x') or ', ' .. table.concat(values, ',')
end

--- The same, but nothing when the setting is all zeros.
function Space:textUnlessZero(layer, prefix) return self:differs(layer, prefix, 0) and self:text(layer, prefix) or '' end

return windows
