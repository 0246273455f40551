-- Routines that pick elements by indices or by a mask.

local ffi = require 'ffi'
local base = require 'threpl.fast.base'
local native = require 'threpl.fast.native'
local types = require 'threpl.types'

local picking = {}

local floor, cast, tobit = math.floor, ffi.cast, bit.tobit
local start, packed, shares, axis, apart = base.start, base.packed, base.shares, base.axis, base.apart
local LONG, BYTE, widths = types.LONG, types.BYTE, types.widths
local lowest, highest = native.reducer('minimum', LONG), native.reducer('maximum', LONG)
local highestFlag = native.reducer('maximum', BYTE)

--- The elements of a contiguous tensor, as bits; or false.
local function raw(x) return x._gaps == 0 and start(x) and cast(native.RAW[widths[x._code]], start(x)) end

--- The indices, contiguous, if they are all from 1 to `size`; or false.
local function checked(indices, size, limit)
   indices = highest and lowest and indices._count <= limit and start(indices) and packed(indices, LONG, 3)
   return indices
      and lowest(start(indices), indices._count) >= 1
      and highest(start(indices), indices._count) <= size
      and indices
end
picking.checked = checked

--- A result at this shape and its elements, if it is contiguous and shares nothing with x or y; or nil.
local function resultFor(result, x, y, rank, n1, n2, n3, n4, n5)
   if shares(result, x) or shares(result, y) then return nil end
   result = base.resize(result, x._code, false, rank, n1, n2, n3, n4, n5)
   return result, result and apart(result, x) and apart(result, y) and raw(result)
end

function picking.index(code, limit)
   local width = widths[code]
   return function(given, x, dim, indices)
      if not (base.within(dim, 1, x._rank) and indices._rank == 1 and raw(x)) then return nil end
      local from, size, inner, count = raw(x), axis(x, dim), base.inner(x, dim), indices._count
      indices = x._count / size * count <= limit and checked(indices, size, limit)
      if not indices then return nil end
      local result, to = resultFor(given, x, indices, base.shapeWith(x, dim, count))
      if not to then return nil end
      local places = raw(indices)
      for k = 0, result._count / inner - 1 do
         local outer = floor(k / count)
         local slice = outer * size + tonumber(places[k - outer * count]) - 1
         if inner == 1 then
            to[k] = from[slice]
         else
            ffi.copy(to + k * inner, from + slice * inner, inner * width)
         end
      end
      return result
   end
end

--- For `gather` and `scatter`: the indices, contiguous, if they name places in the lanes of x; or false.
local function alongLanes(x, dim, indices, limit)
   return base.within(dim, 1, x._rank)
      and base.hasShape(indices, base.shapeWith(x, dim, (axis(indices, dim))))
      and raw(x)
      and apart(indices, x)
      and checked(indices, axis(x, dim), limit)
end

--- The cell of x that entry k of the indices names. They have `kept` entries in each lane, and x has `size`.
local function cellOf(places, k, kept, size, inner)
   local row = floor(k / inner)
   return (floor(row / kept) * size + tonumber(places[k]) - 1 - row) * inner + k
end

function picking.gather(_, limit)
   return function(given, x, dim, indices)
      indices = (not given or base.sameShape(given, indices)) and alongLanes(x, dim, indices, limit)
      if not indices then return nil end
      local result, to = resultFor(given, x, indices, base.shape(indices))
      if not to then return nil end
      local from, places, kept, size, inner = raw(x), raw(indices), axis(indices, dim), axis(x, dim), base.inner(x, dim)
      for k = 0, indices._count - 1 do
         to[k] = from[cellOf(places, k, kept, size, inner)]
      end
      return result
   end
end

--- A number as the bits of an element; or nil.
local function bitsOf(value, code, cell)
   if not base.fits(value, code) then return nil end
   cell[0] = value
   return (cast(native.RAW[widths[code]], native.cells))
end

function picking.scatter(code, limit, request)
   local cell, step = native.cell(code), request.parameters[4].code and 1 or 0
   return function(x, dim, indices, source)
      indices = alongLanes(x, dim, indices, limit)
      local from = indices
         and (
            step == 0 and bitsOf(source, code, cell)
            or step == 1 and base.sameShape(source, indices) and apart(source, x) and raw(source)
         )
      if not from then return nil end
      local to, places, kept, size, inner = raw(x), raw(indices), axis(indices, dim), axis(x, dim), base.inner(x, dim)
      for k = 0, indices._count - 1 do
         to[cellOf(places, k, kept, size, inner)] = from[k * step]
      end
      return x
   end
end

--- The flags of a mask that suits x; or false. The loops over them have no branch, which would go either way.
local function flagsOf(mask, x, limit)
   mask = highestFlag
      and mask._count == x._count
      and x._count <= limit
      and start(x)
      and start(mask)
      and apart(mask, x)
      and packed(mask, BYTE, 3)
   return mask and highestFlag(start(mask), mask._count) <= 1 and raw(mask)
end

function picking.select_masked(code, limit)
   return function(result, x, mask)
      local flags = not (shares(result, x) or shares(result, mask)) and flagsOf(mask, x, limit)
      if not flags then return nil end
      local from, to, count = raw(packed(x, code, 1)), raw(base.scratch(2, code, base.shape(x))), 0
      for i = 0, tobit(x._count) - 1 do
         to[count], count = from[i], tobit(count + flags[i])
      end
      return count > 0 and base.deliver(base.scratch(2, code, base.sizes(1, count)), result, code, base.sizes(1, count))
   end
end

function picking.fill_masked(code, limit)
   local cell = native.cell(code)
   return function(x, mask, value)
      local flags, to = flagsOf(mask, x, limit), raw(x)
      local bits = flags and to and bitsOf(value, code, cell)
      if bits then
         bits = bits[0]
      else
         return nil
      end
      for i = 0, x._count - 1 do
         to[i] = bit.bxor(to[i], bit.band(bit.bxor(to[i], bits), -flags[i]))
      end
      return x
   end
end

return picking
