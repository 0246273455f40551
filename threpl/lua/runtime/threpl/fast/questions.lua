-- Questions about a tensor's geometry.

local base = require 'threpl.fast.base'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

local questions = { isDirect = true }

local bySlot, within, axis = records.bySlot, base.within, base.axis

local function longStorage(rank, a, b, c, d, e)
   local record = rank >= 0 and records.allocate(types.LONG, 5)
   if not record then return nil end
   local data = record.data
   data[0], data[1], data[2], data[3], data[4], record.size = a, b, c, d, e, rank
   return handles.makeStorage(record)
end

function questions.size(x, dim)
   if not dim then return longStorage(base.shape(x)) end
   return within(dim, 1, x._rank) and axis(x, dim)
end

function questions.stride(x, dim)
   if not dim then return longStorage(x._rank, x._s1, x._s2, x._s3, x._s4, x._s5) end
   return within(dim, 1, x._rank) and select(2, axis(x, dim))
end

function questions.dim(x) return x._rank >= 0 and x._rank end
questions.nDimension = questions.dim

function questions.nElement(x) return x._rank >= 0 and x._count end
function questions.storageOffset(x) return x._offset + 1 end
function questions.storage(x) return x._id ~= 0 and handles.makeStorage(bySlot[x._slot]) end
function questions.length(storage) return (math.abs(bySlot[storage._slot].size)) end

function questions.isContiguous(x)
   if x._rank >= 0 then return x._gaps == 0 or x._rank == 0, false end
end

function questions.isSameSizeAs(x, y)
   if x._rank >= 0 then return base.sameShape(x, y), false end
end

return questions
