-- Subscripts: `x[i]`, `x[{i, j}]`, `x[{{}, {a, b}}]` and `storage[i]`.

local base = require 'threpl.fast.base'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

local rawtype, isTensor, isStorage, make = handles.rawtype, handles.isTensor, handles.isStorage, handles.make
local bySlot, within, fits, read, HALF = records.bySlot, base.within, base.fits, base.read, types.HALF
-- A subscript's metamethods could change the tensor half-way, so those are left to Python.
local metatableOf = debug.getmetatable

--- A position from 0, given one that counts from 1 or back from -1; or nil.
local function resolve(index, size)
   if within(index, 1, size) then return index - 1 end
   if within(index, -size, -1) then return index + size end
end

--- The record of x, if its elements can be reached from here.
local function reachable(x)
   local record = bySlot[x._slot]
   if x._extent <= record.size and x._code ~= HALF then return record end
end

--- How one entry of a subscript table cuts an axis: the first position, and the length if it stays.
local function cut(entry, size)
   if entry == nil then return 0, size end
   if rawtype(entry) ~= 'table' then return resolve(entry, size), false end
   if metatableOf(entry) then return nil end
   local from, to = entry[1], entry[2]
   if from == nil and to == nil then return 0, size end
   local first = resolve(from, size)
   local last = to == nil and first or resolve(to, size)
   if first and last and last >= first then return first, last - first + 1 end
end

--- The rank, offset, sizes and strides that a subscript table selects; or nil.
local function part(x, key)
   if metatableOf(key) then return nil end
   local rank, length = x._rank, #key
   local k1, k2, k3, k4 = key[1], key[2], key[3], key[4]
   local hasHole = k2 ~= nil and k1 == nil or k3 ~= nil and k2 == nil or k4 ~= nil and k3 == nil
   if length > rank or rank < 1 or hasHole then return nil end
   local p1, n1 = cut(k1, x._n1)
   local p2, n2 = cut(k2, x._n2)
   local p3, n3 = cut(k3, x._n3)
   local p4, n4 = cut(k4, x._n4)
   if not (p1 and p2 and p3 and p4) then return nil end
   local s1, s2, s3, s4 = x._s1, x._s2, x._s3, x._s4
   local offset = x._offset + p1 * s1 + p2 * s2 + p3 * s3 + p4 * s4
   if not n4 then rank, n4, s4 = rank - 1, 1, 0 end
   if not n3 then rank, n3, n4, s3, s4 = rank - 1, n4, 1, s4, 0 end
   if not n2 then rank, n2, n3, n4, s2, s3, s4 = rank - 1, n3, n4, 1, s3, s4, 0 end
   if not n1 then rank, n1, n2, n3, n4, s1, s2, s3, s4 = rank - 1, n2, n3, n4, 1, s2, s3, s4, 0 end
   return rank, offset, n1, n2, n3, n4, s1, s2, s3, s4
end

local function row(x, position)
   return make(bySlot[x._slot], x._code, x._rank - 1, x._offset + position * x._s1,
      x._n2, x._n3, x._n4, 1, x._s2, x._s3, x._s4, 0)
end

base.shortcut('Tensor', '__index__', function(slow)
   return function(x, key)
      local kind = rawtype(key)
      if kind == 'number' and isTensor(x) then
         local position = resolve(key, x._n1)
         if position then
            if x._rank > 1 then return row(x, position), true end
            local record = reachable(x)
            if record then return read(record, x._offset + position * x._s1), true end
         end
      elseif kind == 'string' then
         if not tonumber(key) then return false end
      elseif kind == 'table' and isTensor(x) then
         local rank, offset, n1, n2, n3, n4, s1, s2, s3, s4 = part(x, key)
         if rank == 0 then
            local record = reachable(x)
            if record then return read(record, offset), true end
         elseif rank then
            return make(bySlot[x._slot], x._code, rank, offset, n1, n2, n3, n4, s1, s2, s3, s4), true
         end
      end
      return slow(x, key)
   end
end)

local fill, copy = base.builtIn.fill, base.builtIn.copy

local function assign(view, value)
   if rawtype(value) == 'number' and view._code ~= HALF then return fill(view, value) end
   return isTensor(value) and value._count == view._count and copy(view, value)
end

base.shortcut('Tensor', '__newindex__', function(slow)
   return function(x, key, value)
      local kind = rawtype(key)
      if kind == 'number' and isTensor(x) then
         local position = resolve(key, x._n1)
         if position and x._rank > 1 then
            if assign(row(x, position), value) then return true end
         elseif position and fits(value, x._code) then
            local record = reachable(x)
            if record then
               record.data[x._offset + position * x._s1] = value
               return true
            end
         end
      elseif kind == 'table' and isTensor(x) then
         local rank, offset, n1, n2, n3, n4, s1, s2, s3, s4 = part(x, key)
         if rank == 0 then
            local record = fits(value, x._code) and reachable(x)
            if record then
               record.data[offset] = value
               return true
            end
         elseif rank and assign(base.view(x, rank, offset, n1, n2, n3, n4, s1, s2, s3, s4), value) then
            return true
         end
      end
      return slow(x, key, value)
   end
end)

base.shortcut('Storage', '__index__', function(slow)
   return function(storage, key)
      if rawtype(key) == 'string' and not tonumber(key) then return false end
      if isStorage(storage) and storage._code ~= HALF then
         local record = bySlot[storage._slot]
         if within(key, 1, record.size) then return read(record, key - 1), true end
      end
      return slow(storage, key)
   end
end)

base.shortcut('Storage', '__newindex__', function(slow)
   return function(storage, key, value)
      if isStorage(storage) and fits(value, storage._code) then
         local record = bySlot[storage._slot]
         if within(key, 1, record.size) then
            record.data[key - 1] = value
            return true
         end
      end
      return slow(storage, key, value)
   end
end)

base.shortcut('Storage', 'fill', function(slow)
   return function(storage, value)
      local record = isStorage(storage) and fits(value, storage._code) and bySlot[storage._slot]
      if not record or record.size > 64 then return slow(storage, value) end
      for i = 0, record.size - 1 do record.data[i] = value end
      return storage
   end
end)

base.shortcutBoth('select', function(slow)
   return function(x, dim, index, ...)
      if isTensor(x) and within(dim, 1, x._rank) then
         local size, stride = base.axis(x, dim)
         if within(index, 1, size) then
            local rank, offset = x._rank - 1, x._offset + (index - 1) * stride
            if rank == 0 then
               local record = reachable(x)
               if record then return read(record, offset) end
            else
               local n1, n2, n3, s1, s2, s3 = x._n1, x._n2, x._n3, x._s1, x._s2, x._s3
               if dim == 1 then n1, s1 = n2, s2 end
               if dim <= 2 then n2, s2 = n3, s3 end
               if dim <= 3 then n3, s3 = x._n4, x._s4 end
               return make(bySlot[x._slot], x._code, rank, offset, n1, n2, n3, 1, s1, s2, s3, 0)
            end
         end
      end
      return slow(x, dim, index, ...)
   end
end)
