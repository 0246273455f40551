-- The cases of `new`, `set`, resizing and conversion that make do with the memory that there is.

local bySlot = require('threpl.records').bySlot
local draft = require 'threpl.fast.geometry.draft'
local shapes = require 'threpl.fast.geometry.shapes'
local types = require 'threpl.types'

local reuse = { isDirect = true }

local min, STRIDE = math.min, draft.STRIDE

function reuse.alias(x) return shapes.isKnown(x) and draft.alias(x) end

function reuse.set_alias(x, y) return shapes.isKnown(y) and draft.alias(y, x) end

--- Makes x, or else a new handle, a vector of all of a storage's elements.
function reuse.set_whole(x, storage)
   local record = bySlot[storage._slot]
   return record.size > 0 and draft.dense(x, record, record.code, 0, shapes.vector(record.size))
end

function reuse.whole(storage) return reuse.set_whole(nil, storage) end

--- Gives a dense tensor the strides in a LongStorage, if that has one for each dimension.
local function restride(x, strides)
   local rank, s1, s2, s3, s4, s5 = shapes.parse(1, strides)
   if rank ~= x._rank then return nil end
   draft.load(x)
   STRIDE[1] = s1
   STRIDE[2] = s2 * min(x._s2, 1) -- an unused dimension keeps its 0
   STRIDE[3] = s3 * min(x._s3, 1)
   STRIDE[4] = s4 * min(x._s4, 1)
   STRIDE[5] = s5 * min(x._s5, 1)
   return draft.view(x, rank, x._offset, x)
end

function reuse.place(storage, offset, sizes, strides)
   local record = bySlot[storage._slot]
   local rank, n1, n2, n3, n4, n5 = shapes.parse(1, sizes)
   if not (rank and shapes.isWithin(offset, 1, record.size)) then return nil end
   local result = draft.dense(nil, record, record.code, offset - 1, rank, n1, n2, n3, n4, n5)
   if strides and not restride(result, strides) then return nil end
   return shapes.isInStorage(result) and result
end

function reuse.set_place(x, storage, offset, sizes, strides)
   local placed = reuse.place(storage, offset, sizes, strides)
   return placed and draft.alias(placed, x)
end

--- x at a shape, if its storage is long enough. At its own shape, it keeps its strides.
function reuse.reshape(x, rank, n1, n2, n3, n4, n5)
   if not rank or rank < 1 then return nil end
   if shapes.has(x, rank, n1, n2, n3, n4, n5) then return x end
   local record = bySlot[x._slot]
   if x._offset + n1 * n2 * n3 * n4 * n5 > record.size then return nil end
   return draft.dense(x, record, x._code, x._offset, rank, n1, n2, n3, n4, n5)
end

function reuse.resize(x, a, b, c, d, e, more) return reuse.reshape(x, shapes.parse(1, a, b, c, d, e, more)) end

function reuse.resizeAs(x, y) return reuse.reshape(x, shapes.of(y)) end

function reuse.contiguous(x) return x._gaps == 0 and x._rank > 0 and x end

local TYPE_NAMES = {}
for code, name in ipairs(types.names) do
   TYPE_NAMES[code] = 'torch.' .. name .. 'Tensor'
end

function reuse.convert(x, name)
   if not name then return TYPE_NAMES[x._code] end
   return name == TYPE_NAMES[x._code] and x
end

return reuse
