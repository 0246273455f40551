-- What the shortcuts share. A *shape* is a rank and five sizes, of which the unused ones are 1.

local ffi = require 'ffi'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

local base = {}

local abs, floor, max, min, rawtype = math.abs, math.floor, math.max, math.min, handles.rawtype
local draft, N, S = handles.draft, handles.N, handles.S
local place, bySlot, NONE, FLOAT = handles.place, records.bySlot, records.NONE, types.FLOAT
local band, cast = bit.band, ffi.cast
local BYTES, WORDS, DOUBLES = ffi.typeof('char*'), ffi.typeof('const int32_t*'), ffi.typeof('const double*')

--- The tensor methods, as they were before any script could replace them. They may go to Python.
base.op = require('threpl.call').operations.Tensor

--- A copy of a function, with traces of its own: a loop runs best if it only ever sees one type.
function base.own(f)
   local copy = setfenv(loadstring(string.dump(f)), getfenv(f))
   for i = 1, debug.getinfo(f, 'u').nups do
      debug.upvaluejoin(copy, i, f, i)
   end
   return copy
end

--- Runs source in which each `$name` stands for `parts.name`, with the entries of `scope` as locals.
function base.compile(source, parts, scope)
   local names, values = {}, {}
   for name, value in pairs(scope) do
      names[#names + 1], values[#names + 1] = name, value
   end
   source = 'local ' .. table.concat(names, ', ') .. ' = ... ' .. source:gsub('%$(%a+)', parts)
   return assert(loadstring(source, '=[threpl]/threpl/fast/generated'))(unpack(values))
end

--- Whether `value` is a whole number from `low` to `high`.
function base.within(value, low, high)
   return rawtype(value) == 'number' and value >= low and value <= high and floor(value) == value
end

-- Half has an empty range, so it always goes to Python.
local LOWEST = { 0, -2 ^ 7, -2 ^ 15, -2 ^ 31, -2 ^ 53, 1 }
local HIGHEST = { 2 ^ 8 - 1, 2 ^ 7 - 1, 2 ^ 15 - 1, 2 ^ 31 - 1, 2 ^ 53, 0 }
local single = ffi.new('float[1]')

--- Whether the FFI stores `value` in this type as the core would. It wraps differently.
function base.fits(value, code)
   return rawtype(value) == 'number' and (code >= FLOAT or value >= LOWEST[code] and value <= HIGHEST[code])
end

--- A number as an element of this type holds it; or false.
function base.element(value, code)
   if code > FLOAT then return value end
   if code < FLOAT then return base.within(value, LOWEST[code], HIGHEST[code]) and value end
   single[0] = value
   return single[0]
end

local TOP = ffi.abi('le') and 1 or 0

--- No element may be read any other way. LuaJIT keeps its other values in the spare bits of NaNs, and its FFI does not
--- clean what it loads: a NaN from a file could arrive as nil, or as a wild pointer. So the bits are looked at first.
function base.read(data, cell, code)
   if code < FLOAT then return (tonumber(data[cell])) end
   local words = cast(WORDS, data)
   if code == FLOAT then return band(words[cell], 0x7fffffff) > 0x7f800000 and 0 / 0 or data[cell] end
   return band(words[2 * cell + TOP], 0x7fffffff) > 0x7ff00000 and 0 / 0 or data[cell]
end

--- The address of the first element; or false if there is none, or the storage has shrunk.
function base.start(x)
   local record = bySlot[x._slot]
   return x._count > 0 and x._extent <= record.size and record.address + x._offset * record.width
end

--- A pointer to the elements of a contiguous tensor, and their address; or false.
function base.block(x)
   local address = x._gaps == 0 and base.start(x)
   return address and bySlot[x._slot].data + x._offset, address
end

--- Whether two tensors lie in separate stretches of memory. Two storages share theirs if one is a window on the other.
function base.apart(x, y)
   local a, b = bySlot[x._slot], bySlot[y._slot]
   return max(
      b.address + y._offset * b.width - (a.address + x._extent * a.width),
      a.address + x._offset * a.width - (b.address + y._extent * b.width)
   ) >= 0
end

--- The size and the stride of dimension `dim`, which must be from 1 to 5.
function base.axis(x, dim)
   local fields = cast(DOUBLES, cast(BYTES, x)) + dim
   return fields[2], fields[7]
end

function base.shape(x) return x._rank, x._n1, x._n2, x._n3, x._n4, x._n5 end

function base.hasShape(x, rank, n1, n2, n3, n4, n5)
   return x._rank == rank and x._n1 == n1 and x._n2 == n2 and x._n3 == n3 and x._n4 == n4 and x._n5 == n5
end

function base.sameShape(x, y) return base.hasShape(x, base.shape(y)) end

--- The shape that some numbers or a LongStorage give; or nil. No size is 0 or below `least`.
function base.sizes(least, n1, n2, n3, n4, n5, more)
   if rawtype(n1) == 'cdata' then
      local record = bySlot[n1._slot]
      local data, rank = record.data, record.size
      if n2 or rank < 1 or rank > 5 then return nil end
      n1, n2, n3 = tonumber(data[0]), rank > 1 and tonumber(data[1]), rank > 2 and tonumber(data[2])
      n4, n5 = rank > 3 and tonumber(data[3]), rank > 4 and tonumber(data[4])
   end
   if more or not n1 then return nil end
   local rank = n5 and 5 or n4 and 4 or n3 and 3 or n2 and 2 or 1
   n2, n3, n4, n5 = n2 or 1, n3 or 1, n4 or 1, n5 or 1
   local count, fractions = abs(n1 * n2 * n3 * n4 * n5), n1 % 1 + n2 % 1 + n3 % 1 + n4 % 1 + n5 % 1
   if fractions == 0 and count > 0 and count < 2 ^ 53 and min(n1, n2, n3, n4, n5) >= least then
      return rank, n1, n2, n3, n4, n5
   end
end

--- 1 if `rank` is at least `dim`, else 0.
local function has(rank, dim) return (min(max(rank - dim + 1, 0), 1)) end

--- As `handles.place`, for a shape with row-major strides.
function base.dense(x, record, code, offset, rank, n1, n2, n3, n4, n5)
   N[1], N[2], N[3], N[4], N[5], S[1] = n1, n2, n3, n4, n5, n2 * n3 * n4 * n5
   S[2], S[3], S[4], S[5] = n3 * n4 * n5 * has(rank, 2), n4 * n5 * has(rank, 3), n5 * has(rank, 4), has(rank, 5)
   return place(x, record, code, rank, offset)
end

--- A vector of all of a storage's elements; or false.
function base.whole(storage)
   local record = bySlot[storage._slot]
   return record.size > 0 and base.dense(nil, record, record.code, 0, 1, record.size, 1, 1, 1, 1)
end

--- The same view as y, in the handle x or else a new one.
function base.alias(y, x)
   draft(y)
   return place(x, bySlot[y._slot], y._code, y._rank, y._offset)
end

--- x at this shape, or without x a new tensor; or nil. If it gets a new storage, that is zeroed only if it `isBlank`.
function base.resize(x, code, isBlank, rank, n1, n2, n3, n4, n5)
   if not rank or rank < 1 then return nil end
   if x and base.hasShape(x, rank, n1, n2, n3, n4, n5) then return x end
   local record, offset, count = x and bySlot[x._slot] or NONE, x and x._offset or 0, n1 * n2 * n3 * n4 * n5
   if record == NONE then
      record = records.allocate(code, count)
      if record and isBlank then records.blank(record) end
   elseif offset + count > record.size then
      record = records.grow(record, offset + count)
   end
   return record and base.dense(x, record, code, offset, rank, n1, n2, n3, n4, n5)
end

--- Spares the zeroing of a new storage, if x covers it and is about to be overwritten.
function base.overwrite(x)
   local record = bySlot[x._slot]
   if record.size == -x._count and x._gaps == 0 then record.size = x._count end
end

--- Whether resizing a result, if one was passed, would disturb an operand.
function base.shares(result, x) return result and result._id == x._id end

base.draft, base.N, base.S = draft, N, S

local function pull(dim, dropped)
   local from = dim + has(dim, dropped)
   N[dim], S[dim] = N[from], S[from]
end

--- Takes a dimension out of the draft.
function base.drop(dim)
   pull(1, dim)
   pull(2, dim)
   pull(3, dim)
   pull(4, dim)
   N[5], S[5] = 1, 0
end

--- The draft as a view of x's storage, in the handle `result` or else a new one.
function base.view(x, rank, offset, result) return place(result, bySlot[x._slot], x._code, rank, offset) end

--- x's shape, with `length` along `dim`.
function base.shapeWith(x, dim, length)
   base.draft(x)
   N[dim] = length
   return max(x._rank, dim), N[1], N[2], N[3], N[4], N[5]
end

--- The number of elements in one step along `dim`, were x contiguous.
function base.inner(x, dim)
   return ((x._n2 - 1) * has(1, dim) + 1)
      * ((x._n3 - 1) * has(2, dim) + 1)
      * ((x._n4 - 1) * has(3, dim) + 1)
      * ((x._n5 - 1) * has(4, dim) + 1)
end

local SCRATCH_SIZE = 2 ^ 18 -- no less than the limit of any routine that uses it
local scratches = {}
for i = 1, 24 do
   scratches[i] = false
end

--- One of three tensors of each type that routines reuse, at this shape. Its pages cost nothing until they are touched.
function base.scratch(number, code, rank, n1, n2, n3, n4, n5)
   local key = number * 8 + code - 8
   local record = scratches[key] and bySlot[scratches[key]._slot] or assert(records.allocate(code, SCRATCH_SIZE))
   scratches[key] = base.dense(scratches[key], record, code, 0, rank, n1, n2, n3, n4, n5)
   return scratches[key]
end

--- x if it is contiguous and of this type, else such a copy in scratch.
function base.packed(x, code, number)
   if x._gaps == 0 and x._code == code then return x end
   return (base.op.copy(base.scratch(number, code, base.shape(x)), x))
end

--- A result that holds a copy of x, at this shape; or nil.
function base.deliver(x, result, code, rank, n1, n2, n3, n4, n5)
   result = base.resize(result, code, false, rank, n1, n2, n3, n4, n5)
   return result and base.op.copy(result, x)
end

return base
