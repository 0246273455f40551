-- The tensors that routines write: results, which scripts get, and scratch, which they never see.

local access = require 'threpl.fast.memory.access'
local draft = require 'threpl.fast.geometry.draft'
local op = require('threpl.call').operations.Tensor
local records = require 'threpl.records'
local shapes = require 'threpl.fast.geometry.shapes'
local types = require 'threpl.types'

local results = {}

local bySlot, NONE, dense = records.bySlot, records.NONE, draft.dense

local function resize(x, code, isZeroed, rank, n1, n2, n3, n4, n5)
   if not rank or rank < 1 then return nil end
   local record, offset = NONE, 0
   if x then
      if shapes.has(x, rank, n1, n2, n3, n4, n5) then return x end
      record, offset = bySlot[x._slot], x._offset
   end
   local count = n1 * n2 * n3 * n4 * n5
   if record == NONE then
      record = records.allocate(code, count)
      if record and isZeroed then records.blank(record) end
   elseif offset + count > record.size then
      record = records.grow(record, offset + count)
   end
   return record and dense(x, record, code, offset, rank, n1, n2, n3, n4, n5)
end

--- x at a shape, or without x a new tensor; or nil. The caller must write every element.
function results.resize(x, code, rank, n1, n2, n3, n4, n5) return resize(x, code, false, rank, n1, n2, n3, n4, n5) end

--- The same, but a new storage is zeroed.
function results.resizeZeroed(x, code, rank, n1, n2, n3, n4, n5) return resize(x, code, true, rank, n1, n2, n3, n4, n5) end

--- Spares the zeroing of a new storage, if x covers it and is about to be overwritten.
function results.skipZeroing(x)
   local record = bySlot[x._slot]
   if record.size == -x._count and x._gaps == 0 then record.size = x._count end
end

--- Whether resizing a result, if one was passed, would disturb an operand.
function results.wouldDisturb(result, x) return result and result._id == x._id end

--- Whether a routine can work along a dimension of x, and then resize its result.
function results.suitsAlong(result, x, dim, limit)
   return access.addressIfSmall(x, limit) and shapes.hasDimension(x, dim) and not results.wouldDisturb(result, x)
end

--- A result that holds a copy of x, at a shape; or nil.
function results.deliver(x, result, code, rank, n1, n2, n3, n4, n5)
   result = resize(result, code, false, rank, n1, n2, n3, n4, n5)
   return result and op.copy(result, x)
end

local SCRATCH_SIZE = 2 ^ 18 -- no less than the limit of any routine that uses it
local SCRATCHES_PER_TYPE = 3
local scratches = {}
for i = 1, SCRATCHES_PER_TYPE * #types.all do
   scratches[i] = false
end

--- One of three tensors of each type that routines reuse, at a shape. Its pages cost nothing until they are touched.
function results.scratch(number, code, rank, n1, n2, n3, n4, n5)
   local key = (code - 1) * SCRATCHES_PER_TYPE + number
   local old = scratches[key]
   local record = old and bySlot[old._slot] or assert(records.allocate(code, SCRATCH_SIZE))
   scratches[key] = dense(old, record, code, 0, rank, n1, n2, n3, n4, n5)
   return scratches[key]
end

--- A contiguous copy of x, in that scratch of this type.
function results.copyInScratch(number, code, x) return (op.copy(results.scratch(number, code, shapes.of(x)), x)) end

--- x if it is contiguous and of this type, else such a copy.
function results.packed(number, code, x)
   if x._gaps == 0 and x._code == code then return x end
   return results.copyInScratch(number, code, x)
end

return results
