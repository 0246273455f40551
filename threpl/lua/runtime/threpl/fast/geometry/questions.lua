-- Questions about a tensor's geometry.

local handles = require('threpl.call').handles
local records = require 'threpl.records'
local shapes = require 'threpl.fast.geometry.shapes'
local types = require 'threpl.types'

local questions = { isDirect = true }

local bySlot, hasDimension, isKnown = records.bySlot, shapes.hasDimension, shapes.isKnown

--- The first `count` of five numbers, in the host's memory.
local function longStorage(count, a, b, c, d, e)
   local record = records.allocate(types.LONG, 5)
   if not record then return nil end
   local data = record.data
   data[0], data[1], data[2], data[3], data[4] = a, b, c, d, e
   record.size = count
   return handles.makeStorage(record)
end

function questions.size(x, dim)
   if dim then return hasDimension(x, dim) and shapes.size(x, dim) end
   return isKnown(x) and longStorage(shapes.of(x))
end

function questions.stride(x, dim)
   if dim then return hasDimension(x, dim) and shapes.stride(x, dim) end
   return isKnown(x) and longStorage(x._rank, x._s1, x._s2, x._s3, x._s4, x._s5)
end

function questions.dim(x) return isKnown(x) and x._rank end
questions.nDimension = questions.dim

function questions.nElement(x) return isKnown(x) and x._count end

function questions.storageOffset(x) return x._offset + 1 end

local function hasStorage(x) return x._id ~= 0 end

function questions.storage(x) return hasStorage(x) and handles.makeStorage(bySlot[x._slot]) end

--- The size is negative while the storage waits to be zeroed.
function questions.length(storage) return (math.abs(bySlot[storage._slot].size)) end

function questions.isContiguous(x)
   if not isKnown(x) then return nil end
   return x._gaps == 0 or x._rank == 0, false
end

function questions.isSameSizeAs(x, y)
   if not isKnown(x) then return nil end
   return shapes.areSame(x, y), false
end

function questions.isSize(x, sizes)
   local rank, n1, n2, n3, n4, n5 = shapes.parse(1, sizes)
   if not (rank and isKnown(x)) then return nil end
   return shapes.has(x, rank, n1, n2, n3, n4, n5), false
end

function questions.isSetTo(x, y)
   if x._rank < 1 then return nil end
   local startTogether = x._id == y._id and x._offset == y._offset
   return startTogether and shapes.areSame(x, y) and shapes.haveSameStrides(x, y), false
end

return questions
