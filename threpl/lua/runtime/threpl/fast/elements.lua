-- Subscripts: `x[i]`, `x[{i, j}]`, `x[{{}, {a, b}}]` and `storage[i]`.

local base = require 'threpl.fast.base'
local rawtype = require('threpl.call').handles.rawtype
local bySlot = require('threpl.records').bySlot
local HALF = require('threpl.types').HALF

local elements = { isDirect = true }

local within, fits, read, op, N, S = base.within, base.fits, base.read, base.op, base.N, base.S
-- A subscript's metamethods could change the tensor half-way, so those are left to Python.
local metatableOf = debug.getmetatable

--- A position from 0, given one that counts from 1 or back from -1; or nil.
local function resolve(index, size)
   if within(index, 1, size) then return index - 1 end
   if within(index, -size, -1) then return index + size end
end

--- The element in a cell of x's storage; or false.
function elements.at(x, cell)
   local record = bySlot[x._slot]
   return x._extent <= record.size and x._code ~= HALF and read(record.data, cell, x._code)
end

local function store(x, cell, value)
   local record = bySlot[x._slot]
   if x._extent > record.size or not fits(value, x._code) then return nil end
   record.data[cell] = value
   return true
end

local function assign(view, value)
   if not (view and base.start(view)) then return nil end
   if rawtype(value) == 'number' then return (op.fill(view, value)) end
   return value._count == view._count and base.start(value) and op.copy(view, value)
end

function elements.get_row(x, index)
   local position = resolve(index, x._n1)
   if not position then return nil end
   local offset = x._offset + position * x._s1
   if x._rank == 1 then return elements.at(x, offset) end
   N[1], N[2], N[3], N[4], N[5] = x._n2, x._n3, x._n4, x._n5, 1
   S[1], S[2], S[3], S[4], S[5] = x._s2, x._s3, x._s4, x._s5, 0
   return base.view(x, x._rank - 1, offset)
end

function elements.set_row(x, index, value)
   if x._rank ~= 1 then return assign(elements.get_row(x, index), value) end
   local position = resolve(index, x._n1)
   return position and store(x, x._offset + position * x._s1, value)
end

--- How one entry of a subscript table cuts an axis: the first position, and the length if it stays.
local function cut(entry, size)
   if rawtype(entry) == 'nil' then return 0, size end
   if rawtype(entry) ~= 'table' then return resolve(entry, size), false end
   if metatableOf(entry) then return nil end
   local from, to = entry[1], entry[2]
   if from == nil and to == nil then return 0, size end
   local first = resolve(from, size)
   local last = to == nil and first or resolve(to, size)
   if first and last and last >= first then return first, last - first + 1 end
end

--- The view that a subscript table selects, or else false and the cell of its one element; or nil.
local function part(x, key)
   if metatableOf(key) then return nil end
   local rank, k1, k2, k3, k4, k5 = x._rank, key[1], key[2], key[3], key[4], key[5]
   local hasHole = k2 and not k1 or k3 and not k2 or k4 and not k3 or k5 and not k4
   if rank < 1 or #key > rank or hasHole then return nil end
   local p1, n1 = cut(k1, x._n1)
   local p2, n2 = cut(k2, x._n2)
   local p3, n3 = cut(k3, x._n3)
   local p4, n4 = cut(k4, x._n4)
   local p5, n5 = cut(k5, x._n5)
   if not (p1 and p2 and p3 and p4 and p5) then return nil end
   local s1, s2, s3, s4, s5 = x._s1, x._s2, x._s3, x._s4, x._s5
   local offset = x._offset + p1 * s1 + p2 * s2 + p3 * s3 + p4 * s4 + p5 * s5
   if not n5 then
      rank, n5, s5 = rank - 1, 1, 0
   end
   if not n4 then
      rank, n4, n5, s4, s5 = rank - 1, n5, 1, s5, 0
   end
   if not n3 then
      rank, n3, n4, n5, s3, s4, s5 = rank - 1, n4, n5, 1, s4, s5, 0
   end
   if not n2 then
      rank, n2, n3, n4, n5, s2, s3, s4, s5 = rank - 1, n3, n4, n5, 1, s3, s4, s5, 0
   end
   if not n1 then
      rank, n1, n2, n3, n4, n5, s1, s2, s3, s4, s5 = rank - 1, n2, n3, n4, n5, 1, s2, s3, s4, s5, 0
   end
   if rank == 0 then return false, offset end
   N[1], N[2], N[3], N[4], N[5], S[1], S[2], S[3], S[4], S[5] = n1, n2, n3, n4, n5, s1, s2, s3, s4, s5
   return base.view(x, rank, offset)
end

function elements.get_part(x, key)
   local view, cell = part(x, key)
   return view or cell and elements.at(x, cell)
end

function elements.set_part(x, key, value)
   local view, cell = part(x, key)
   if cell then return store(x, cell, value) end
   return assign(view, value)
end

function elements.get_cell(storage, index)
   local record = bySlot[storage._slot]
   return storage._code ~= HALF and within(index, 1, record.size) and read(record.data, index - 1, storage._code)
end

function elements.set_cell(storage, index, value)
   local record = bySlot[storage._slot]
   if not (within(index, 1, record.size) and fits(value, storage._code)) then return nil end
   record.data[index - 1] = value
   return true
end

function elements.fill_cells(storage, value)
   return base.whole(storage) and op.fill(base.whole(storage), value) and storage
end

function elements.copy_cells(storage, source)
   local to, from = base.whole(storage), base.whole(source)
   return to and from and to._count == from._count and base.apart(to, from) and op.copy(to, from) and storage
end

return elements
