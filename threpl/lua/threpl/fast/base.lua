-- What the shortcuts share.

local torch = package.loaded.torch
local ffi = require 'ffi'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

local base = {}

local floor, rawtype, make, bySlot = math.floor, handles.rawtype, handles.make, records.bySlot
local FLOAT, WIDTHS = types.FLOAT, types.widths

--- Methods as they were before any script could replace them.
base.builtIn = {fill = types.Tensor[types.DOUBLE].fill, copy = types.Tensor[types.DOUBLE].copy}

--- Replaces a method, in every class of the family that has it, by `wrap(method)`.
function base.shortcut(family, name, wrap)
   local fast = wrap(types[family][types.DOUBLE][name] or types[family][types.BYTE][name])
   for _, class in ipairs(types[family]) do
      if class[name] then class[name] = fast end
   end
end

--- The same for an operation that `torch` also has as a function with the same arguments.
function base.shortcutBoth(name, wrap)
   base.shortcut('Tensor', name, wrap)
   torch[name] = wrap(torch[name])
end

--- Whether `value` is a whole number from `low` to `high`.
function base.within(value, low, high)
   return rawtype(value) == 'number' and value >= low and value <= high and floor(value) == value
end

-- Half has an empty range, so it always goes to Python.
local LOWEST = {0, -2 ^ 7, -2 ^ 15, -2 ^ 31, -2 ^ 53, 1}
local HIGHEST = {2 ^ 8 - 1, 2 ^ 7 - 1, 2 ^ 15 - 1, 2 ^ 31 - 1, 2 ^ 53, 0}

--- Whether the FFI stores `value` in this type as the core would. It wraps differently.
function base.fits(value, code)
   return rawtype(value) == 'number' and (code >= FLOAT or value >= LOWEST[code] and value <= HIGHEST[code])
end

local band, cast, WORDS = bit.band, ffi.cast, ffi.typeof('const int32_t*')
local TOP = ffi.abi('le') and 1 or 0

-- LuaJIT keeps its other values in the spare bits of NaNs, and its FFI does not clean what it loads.
-- A NaN from a file could arrive as nil, or as a wild pointer. So the bits are looked at first.
function base.float(data, cell)
   return band(cast(WORDS, data)[cell], 0x7fffffff) > 0x7f800000 and 0 / 0 or data[cell]
end

function base.double(data, cell)
   return band(cast(WORDS, data)[2 * cell + TOP], 0x7fffffff) > 0x7ff00000 and 0 / 0 or data[cell]
end

function base.integer(data, cell) return tonumber(data[cell]) end

--- The name of the function above that reads this type. No element may be read any other way.
function base.reader(code)
   return code < FLOAT and 'integer' or code == FLOAT and 'float' or 'double'
end

--- The same for an element that is only stored in another of its type, which lets a Long stay whole.
function base.copier(code)
   return code == types.LONG and 'raw' or base.reader(code)
end

local float, double = base.float, base.double

function base.read(record, cell)
   local code = record.code
   if code > FLOAT then return double(record.data, cell) end
   if code == FLOAT then return float(record.data, cell) end
   return tonumber(record.data[cell])
end

--- The size and the stride of dimension `dim`, which must be from 1 to 4.
function base.axis(x, dim)
   if dim == 1 then return x._n1, x._s1 end
   if dim == 2 then return x._n2, x._s2 end
   if dim == 3 then return x._n3, x._s3 end
   return x._n4, x._s4
end

function base.sameShape(x, y)
   return x._rank == y._rank and x._n1 == y._n1 and x._n2 == y._n2 and x._n3 == y._n3 and x._n4 == y._n4
end

--- Whether two tensors certainly have no cell in common.
function base.apart(x, y)
   if x._id == y._id then return x._extent <= y._offset or y._extent <= x._offset end
   local a, b = bySlot[x._slot], bySlot[y._slot]
   -- Two of Python's storages share memory if one is a window on the other.
   return a.address == 0 or b.address == 0
      or a.address + a.size * WIDTHS[a.code] <= b.address or b.address + b.size * WIDTHS[b.code] <= a.address
end

--- A pointer to the elements of a tensor that is contiguous and not empty; or false.
function base.block(x)
   local record = bySlot[x._slot]
   return x._gaps == 0 and x._count > 0 and x._extent <= record.size and record.data + x._offset
end

--- A view of x's storage.
function base.view(x, ...)
   return make(bySlot[x._slot], x._code, ...)
end

--- Another handle on the same view.
function base.alias(x)
   return base.view(x, x._rank, x._offset, x._n1, x._n2, x._n3, x._n4, x._s1, x._s2, x._s3, x._s4)
end

--- The row-major strides of a tensor of this rank. Unused dimensions have size 1 and stride 0.
function base.strides(rank, n2, n3, n4)
   return n2 * n3 * n4, rank > 1 and n3 * n4 or 0, rank > 2 and n4 or 0, rank > 3 and 1 or 0
end

local within, isStorage, LONG = base.within, handles.isStorage, types.LONG
local MAX_SIZE = 2 ^ 31

local function checked(rank, n1, n2, n3, n4, least)
   if within(n1, least, MAX_SIZE) and within(n2, least, MAX_SIZE) and within(n3, least, MAX_SIZE)
      and within(n4, least, MAX_SIZE) and n1 * n2 * n3 * n4 ~= 0 then
      return rank, n1, n2, n3, n4
   end
end

--- The rank and four sizes, from numbers or a LongStorage; or nil. No size is 0 or below `least`.
function base.shape(least, ...)
   local rank, n1, n2, n3, n4 = select('#', ...), ...
   if rank == 1 and isStorage(n1) and n1._code == LONG then
      local record = bySlot[n1._slot]
      local data = record.data
      rank = record.size
      if rank < 1 or rank > 4 then return nil end
      n1, n2 = tonumber(data[0]), rank > 1 and tonumber(data[1])
      n3, n4 = rank > 2 and tonumber(data[2]), rank > 3 and tonumber(data[3])
   end
   if rank == 1 then return checked(1, n1, 1, 1, 1, least) end
   if rank == 2 then return checked(2, n1, n2, 1, 1, least) end
   if rank == 3 then return checked(3, n1, n2, n3, 1, least) end
   if rank == 4 then return checked(4, n1, n2, n3, n4, least) end
end

return base
