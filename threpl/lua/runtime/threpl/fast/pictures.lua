-- Routines for the geometry of small pictures, as data augmentation uses it.

local base = require 'threpl.fast.base'
local native = require 'threpl.fast.native'
local types = require 'threpl.types'

local pictures = {}

local abs, floor, max, min, FLOAT = math.abs, math.floor, math.max, math.min, types.FLOAT
local op, axis, block, start, scratch = base.op, base.axis, base.block, base.start, base.scratch

local function single(value) return base.element(value, FLOAT) end
local function suits(x, limit) return x._rank >= 2 and x._count <= limit and start(x) end

function pictures.flip(_, limit)
   return function(x, dim)
      dim = dim < 0 and x._rank + dim + 1 or dim + 1
      if not (suits(x, limit) and base.within(dim, 1, x._rank)) then return nil end
      local order = scratch(3, types.LONG, base.sizes(1, (axis(x, dim))))
      local places = block(order)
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
   return function(x, left, top, wide, high)
      return suits(x, limit)
         and base.sizes(1, left + 1, top + 1, wide, high)
         and left + wide <= axis(x, x._rank)
         and top + high <= axis(x, x._rank - 1)
         and base.deliver(
            base.packed(part(x, left, top, wide, high), min(code, FLOAT), 1),
            nil,
            code,
            base.shape(part(x, left, top, wide, high))
         ) -- Torch7 rounds to Floats
   end
end

function pictures.translate(code, limit)
   return function(x, right, down)
      if not suits(x, limit) then return nil end
      local wide, high = axis(x, x._rank) - abs(right), axis(x, x._rank - 1) - abs(down)
      local result = base.sizes(1, wide, high) and base.resize(nil, code, true, base.shape(x))
      if not result then return nil end
      local target = part(result, max(right, 0), max(down, 0), wide, high)
      return op.copy(target, part(x, max(-right, 0), max(-down, 0), wide, high)) and result
   end
end

function pictures.rotate(code, limit)
   return code >= FLOAT
      and function(x, angle, isBilinear)
         x = not isBilinear and abs(angle) < 1e9 and suits(x, limit) and base.packed(x, FLOAT, 1)
         if not (x and op.dot(x, x) < math.huge) then return nil end -- the loops must meet no NaN or infinity
         local result, rows, columns =
            base.resize(nil, code, false, base.shape(x)), axis(x, x._rank - 1), axis(x, x._rank)
         local cos, sin, area = single(math.cos(single(angle))), single(math.sin(single(angle))), rows * columns
         local from, to, places = block(x), block(result), block(scratch(2, types.DOUBLE, base.sizes(1, 2 * area)))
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
   local factor, cell, term, w = native.cell(code), native.cells, native.blocks + native.spacing, types.widths[code]
   --- Each new slice along `dim` is a weighted sum of old ones. That dimension is put first, to make them contiguous.
   local function resample(x, dim, size)
      local length, lanes, turned = axis(x, dim), x._count / axis(x, dim), op.transpose(x, 1, dim)
      if length == size then return x end
      local from = start(op.copy(scratch(1, code, base.shape(turned)), turned))
      local result = op.zero(scratch(2, code, base.shapeWith(turned, 1, size)))
      local ratio = single(size > length and (length - 1) / (size - 1) or length / size)
      for i = 0, size - 1 do
         local first, last, to, total = single(i * ratio), single((i + 1) * ratio), start(result) + i * lanes * w, 0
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
   return code >= FLOAT
      and add
      and times
      and over
      and function(x, high, wide, mode)
         if not (mode == 'bilinear' and suits(x, limit) and base.sizes(1, high - 1, wide - 1)) then return nil end
         local rows, columns = axis(x, x._rank - 1), axis(x, x._rank)
         return min(rows, columns) > 1
            and x._count / (rows * columns) * max(rows, wide) <= native.BLOCK
            and x._count / (rows * columns) * max(rows, high) * wide <= limit
            and (code == FLOAT or high >= rows and wide >= columns) -- Torch7 shrinks in Floats
            and op.clone(resample(resample(x, x._rank, wide), x._rank - 1, high))
      end
end

return pictures
