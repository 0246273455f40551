-- Reading and comparing shapes. A *shape* is six values: a rank, and five sizes of which the unused ones are 1.

local ffi = require 'ffi'
local bySlot = require('threpl.records').bySlot
local rawtype = require('threpl.call').handles.rawtype

local shapes = {}

local abs, floor, max, min, cast = math.abs, math.floor, math.max, math.min, ffi.cast
local BYTES, DOUBLES = ffi.typeof('char*'), ffi.typeof('const double*')
local BEFORE_SIZES, BEFORE_STRIDES = 2, 7 -- in a handle, seen as doubles

--- The largest count that a double holds exactly.
shapes.MAX_COUNT = 2 ^ 53
local MAX_COUNT = shapes.MAX_COUNT

--- Whether `value` is a whole number from `low` to `high`.
function shapes.isWithin(value, low, high)
   return rawtype(value) == 'number' and value >= low and value <= high and floor(value) == value
end

local isWithin = shapes.isWithin

function shapes.hasDimension(x, dim) return isWithin(dim, 1, x._rank) end

--- Whether the handle holds x's geometry. Beyond five dimensions, only Python has it.
function shapes.isKnown(x) return x._rank >= 0 end

--- Whether x has elements, and its storage has not shrunk from under them.
function shapes.isInStorage(x) return x._count > 0 and x._extent <= bySlot[x._slot].size end

--- The size of dimension `dim`, which must be from 1 to 5.
function shapes.size(x, dim) return cast(DOUBLES, cast(BYTES, x))[BEFORE_SIZES + dim] end

function shapes.stride(x, dim) return cast(DOUBLES, cast(BYTES, x))[BEFORE_STRIDES + dim] end

function shapes.of(x) return x._rank, x._n1, x._n2, x._n3, x._n4, x._n5 end

function shapes.vector(length) return 1, length, 1, 1, 1, 1 end

function shapes.has(x, rank, n1, n2, n3, n4, n5)
   return x._rank == rank and x._n1 == n1 and x._n2 == n2 and x._n3 == n3 and x._n4 == n4 and x._n5 == n5
end

function shapes.areSame(x, y) return shapes.has(x, shapes.of(y)) end

function shapes.haveSameStrides(x, y)
   return abs(x._s1 - y._s1) + abs(x._s2 - y._s2) + abs(x._s3 - y._s3) + abs(x._s4 - y._s4) + abs(x._s5 - y._s5) == 0
end

--- The numbers in a LongStorage, and false for the rest of five; or nil.
local function unpacked(storage)
   local record = bySlot[storage._slot]
   local data, count = record.data, record.size
   if count < 1 or count > 5 then return nil end
   return tonumber(data[0]),
      count > 1 and tonumber(data[1]),
      count > 2 and tonumber(data[2]),
      count > 3 and tonumber(data[3]),
      count > 4 and tonumber(data[4])
end

local function rankOf(n2, n3, n4, n5)
   if n5 then return 5 end
   if n4 then return 4 end
   if n3 then return 3 end
   if n2 then return 2 end
   return 1
end

--- The shape that some numbers or a LongStorage give; or nil. No size is 0 or below `least`.
function shapes.parse(least, n1, n2, n3, n4, n5, more)
   if rawtype(n1) == 'cdata' then
      if n2 then return nil end
      n1, n2, n3, n4, n5 = unpacked(n1)
   end
   if more or not n1 then return nil end
   local rank = rankOf(n2, n3, n4, n5)
   n2, n3, n4, n5 = n2 or 1, n3 or 1, n4 or 1, n5 or 1
   local count = abs(n1 * n2 * n3 * n4 * n5)
   local fractions = n1 % 1 + n2 % 1 + n3 % 1 + n4 % 1 + n5 % 1
   if fractions == 0 and count > 0 and count < MAX_COUNT and min(n1, n2, n3, n4, n5) >= least then
      return rank, n1, n2, n3, n4, n5
   end
end

--- Whether up to five numbers are all whole and positive.
function shapes.areSizes(n1, n2, n3, n4, n5) return shapes.parse(1, n1, n2, n3, n4, n5) ~= nil end

--- 1 if `a` is at least `b`, else 0. Arithmetic takes the place of a branch, which would need a trace for each way.
function shapes.oneIfAtLeast(a, b) return (min(max(a - b + 1, 0), 1)) end

local oneIfAtLeast = shapes.oneIfAtLeast

--- The number of elements in one step along `dim`, were x contiguous.
function shapes.sliceLength(x, dim)
   return ((x._n2 - 1) * oneIfAtLeast(1, dim) + 1)
      * ((x._n3 - 1) * oneIfAtLeast(2, dim) + 1)
      * ((x._n4 - 1) * oneIfAtLeast(3, dim) + 1)
      * ((x._n5 - 1) * oneIfAtLeast(4, dim) + 1)
end

return shapes
