-- Constructors and resizing. A small storage is allocated in Lua's own heap.

local base = require 'threpl.fast.base'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

local allocation = {}

local isTensor, rawtype, make, change = handles.isTensor, handles.rawtype, handles.make, handles.change
local bySlot, NONE = records.bySlot, records.NONE

--- The most elements that Lua allocates by itself. Moving them to NumPy later costs a copy.
local SMALL = 1024

function allocation.empty(code)
   return make(NONE, code, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0)
end

--- A new zeroed tensor, or nil if it is not small.
function allocation.new(code, rank, n1, n2, n3, n4)
   if not rank or n1 * n2 * n3 * n4 > SMALL then return nil end
   return make(records.allocate(code, n1 * n2 * n3 * n4), code, rank, 0, n1, n2, n3, n4, base.strides(rank, n2, n3, n4))
end

--- x at this shape, or nil if its storage would have to grow.
function allocation.resize(x, rank, n1, n2, n3, n4)
   if not rank then return nil end
   if x._rank == rank and x._n1 == n1 and x._n2 == n2 and x._n3 == n3 and x._n4 == n4 then return x end
   local record, count = bySlot[x._slot], n1 * n2 * n3 * n4
   if record == NONE and count <= SMALL then record = records.allocate(x._code, count) end
   if x._offset + count > record.size then return nil end
   return change(x, record, rank, x._offset, n1, n2, n3, n4, base.strides(rank, n2, n3, n4))
end

--- The result of an operation at this shape, whether or not one was passed; or nil.
function allocation.result(result, code, ...)
   if result then return allocation.resize(result, ...) end
   return allocation.new(code, ...)
end

base.shortcut('Tensor', 'resize', function(slow)
   return function(x, ...)
      return isTensor(x) and allocation.resize(x, base.shape(1, ...)) or slow(x, ...)
   end
end)

base.shortcut('Tensor', 'resizeAs', function(slow)
   return function(x, y)
      return isTensor(x) and isTensor(y) and y._rank > 0 and x._code == y._code
         and allocation.resize(x, y._rank, y._n1, y._n2, y._n3, y._n4) or slow(x, y)
   end
end)

--- Copies a table of numbers into `data`, if every one can be stored as it is.
local function pour(values, count, code, data, start)
   if rawtype(values) ~= 'table' or #values ~= count then return false end
   for i = 1, count do
      local value = rawget(values, i)
      if not base.fits(value, code) then return false end
      data[start + i - 1] = value
   end
   return true
end

local function fromTable(code, values, slow)
   local rows, first = #values, rawget(values, 1)
   local isMatrix = rawtype(first) == 'table'
   local columns = isMatrix and #first or 1
   if rows * columns == 0 or isMatrix and rawtype(rawget(first, 1)) ~= 'number' then return nil end
   local x = allocation.new(code, isMatrix and 2 or 1, rows, columns, 1, 1)
      or isMatrix and slow(rows, columns) or slow(rows)
   local data = bySlot[x._slot].data
   if not isMatrix then return pour(values, rows, code, data, 0) and x end
   for i = 1, rows do
      if not pour(rawget(values, i), columns, code, data, (i - 1) * columns) then return nil end
   end
   return x
end

local function newTensor(code, slow, ...)
   local first = ...
   if select('#', ...) == 0 then return allocation.empty(code) end
   if rawtype(first) == 'table' then return fromTable(code, first, slow) end
   if isTensor(first) and first._code == code and first._rank > 0 then return base.alias(first) end
   -- A LongTensor takes a LongStorage as its data.
   if rawtype(first) == 'number' or code ~= types.LONG then return allocation.new(code, base.shape(1, ...)) end
end

local function newStorage(code, _, ...)
   local first = ...
   local size = rawtype(first) == 'table' and #first or first
   if select('#', ...) ~= 1 or not base.within(size, 1, SMALL) then return nil end
   local record = records.allocate(code, size)
   return (size == first or pour(first, size, code, record.data, 0)) and handles.makeStorage(record)
end

for family, fast in pairs {Tensor = newTensor, Storage = newStorage} do
   for code, class in ipairs(types[family]) do
      local slow = class.new
      class.new = function(...) return fast(code, slow, ...) or slow(...) end
      debug.getmetatable(class.__constructor).__new = class.new
   end
end

return allocation
