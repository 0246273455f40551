-- Routines for the geometry of small pictures, as data augmentation uses it.

local access = require 'threpl.fast.memory.access'
local asElement = require('threpl.fast.memory.numbers').asElement
local native = require 'threpl.fast.memory.native'
local op = require('threpl.call').operations.Tensor
local results = require 'threpl.fast.memory.results'
local shapes = require 'threpl.fast.geometry.shapes'
local shapeWith = require('threpl.fast.geometry.draft').shapeWith
local types = require 'threpl.types'

local pictures = { needsNumbers = true }

local abs, floor, max, min, FLOAT = math.abs, math.floor, math.max, math.min, types.FLOAT
local sizeOf, elementsOf, addressOf, scratch = shapes.size, access.elements, access.address, results.scratch

local function single(value) return asElement(value, FLOAT) end
local function suits(x, limit) return x._rank >= 2 and access.addressIfSmall(x, limit) end

function pictures.flip(code, limit)
   return function(x, dim)
      dim = dim < 0 and x._rank + dim + 1 or dim + 1
      if not (suits(x, limit) and shapes.hasDimension(x, dim)) then return nil end
      local order = scratch(3, types.all[code].indexType, shapes.vector(sizeOf(x, dim)))
      local places = elementsOf(order)
      for i = 1, order._count do
         places[i - 1] = order._count + 1 - i
      end
      return (op.index(x, dim, order))
   end
end

local function part(x, left, top, wide, high)
   return (op.narrow(op.narrow(x, x._rank - 1, top + 1, high), x._rank, left + 1, wide))
end

function pictures.crop(code, limit)
   local rounded = types.all[code].cType == 'double' and FLOAT or code -- as Torch7 does
   return function(x, left, top, wide, high)
      if not (suits(x, limit) and shapes.areSizes(left + 1, top + 1, wide, high)) then return nil end
      if left + wide > sizeOf(x, x._rank) or top + high > sizeOf(x, x._rank - 1) then return nil end
      local kept = results.packed(1, rounded, part(x, left, top, wide, high))
      return results.deliver(kept, nil, code, shapes.of(kept))
   end
end

function pictures.translate(code, limit)
   return function(x, right, down)
      if not suits(x, limit) then return nil end
      local wide, high = sizeOf(x, x._rank) - abs(right), sizeOf(x, x._rank - 1) - abs(down)
      local result = shapes.areSizes(wide, high) and results.resizeZeroed(nil, code, shapes.of(x))
      if not result then return nil end
      local target = part(result, max(right, 0), max(down, 0), wide, high)
      return op.copy(target, part(x, max(-right, 0), max(-down, 0), wide, high)) and result
   end
end

function pictures.rotate(code, limit)
   if not types.isFloat[code] then return nil end
   return function(x, angle, isBilinear)
      x = not isBilinear and abs(angle) < 1e9 and suits(x, limit) and results.packed(1, FLOAT, x)
      if not (x and op.dot(x, x) < math.huge) then return nil end -- the loops must meet no NaN or infinity
      local result, rows, columns = results.resize(nil, code, shapes.of(x)), sizeOf(x, x._rank - 1), sizeOf(x, x._rank)
      local cos, sin, area = single(math.cos(single(angle))), single(math.sin(single(angle))), rows * columns
      local from, to, places =
         elementsOf(x), elementsOf(result), elementsOf(scratch(2, types.DOUBLE, shapes.vector(2 * area)))
      for k = 0, area - 1 do
         local down, across = floor(k / columns) - (rows - 1) / 2, k % columns - (columns - 1) / 2
         local row = single(single(single(cos * down) + single(sin * across)) + (rows - 1) / 2) + 0.5
         local column = single(single(single(cos * across) - single(sin * down)) + (columns - 1) / 2) + 0.5
         local inside = min(max(min(row, column, rows - row, columns - column) * 2 ^ 100, 0), 1) -- with no branch
         places[2 * k], places[2 * k + 1] = (floor(row) * columns + floor(column)) * inside, inside
      end
      for first = 0, x._count - 1, area do
         for k = 0, area - 1 do
            to[first + k] = from[first + places[2 * k]] * places[2 * k + 1] + 0
         end
      end
      return result
   end
end

function pictures.scale(code, limit)
   local add, times, over = native.binary('add', code), native.binary('multiply', code), native.binary('divide', code)
   local factor, cell, term, w = native.cell(code), native.CELLS, native.FIRST_TEMPORARY, types.widths[code]
   --- Each new slice along `dim` is a weighted sum of old ones. That dimension is put first, to make them contiguous.
   local function resample(x, dim, size)
      local length, lanes, turned = sizeOf(x, dim), x._count / sizeOf(x, dim), op.transpose(x, 1, dim)
      if length == size then return x end
      local from = addressOf(op.copy(scratch(1, code, shapes.of(turned)), turned))
      local result = op.zero(scratch(2, code, shapeWith(turned, 1, size)))
      local ratio = single(size > length and (length - 1) / (size - 1) or length / size)
      for i = 0, size - 1 do
         local first, last, to, total = single(i * ratio), single((i + 1) * ratio), addressOf(result) + i * lanes * w, 0
         if size > length then
            first = i == size - 1 and length - 1 or first
            last = first + 1
         end
         for tap = floor(first), min(floor(last), length - 1) do
            factor[0] = tap == floor(first) and single(1 - first % 1) or tap == floor(last) and last % 1 or 1
            total = single(total + factor[0])
            times(lanes, from + tap * lanes * w, w, cell, 0, term, w)
            add(lanes, to, w, term, w, to, w)
         end
         if size < length then
            factor[0] = total
            over(lanes, to, w, cell, 0, to, w)
         end
      end
      return (op.transpose(result, 1, dim))
   end
   if not (types.isFloat[code] and add and times and over) then return nil end
   return function(x, high, wide, mode)
      if not (mode == 'bilinear' and suits(x, limit) and shapes.areSizes(high - 1, wide - 1)) then return nil end
      local rows, columns = sizeOf(x, x._rank - 1), sizeOf(x, x._rank)
      return min(rows, columns) > 1
         and x._count / (rows * columns) * max(rows, wide) <= native.BLOCK
         and x._count / (rows * columns) * max(rows, high) * wide <= limit
         and (w == 4 or high >= rows and wide >= columns) -- Torch7 shrinks in Floats
         and op.clone(resample(resample(x, x._rank, wide), x._rank - 1, high))
   end
end

return pictures
