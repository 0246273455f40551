-- Visiting every element: `apply`, `map`, `map2`, `totable` and `string`.

local ffi = require 'ffi'
local base = require 'threpl.fast.base'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

local floor, rawtype, isTensor, bySlot, fits = math.floor, handles.rawtype, handles.isTensor, records.bySlot, base.fits
local read, setCell = base.read, types.Storage[types.DOUBLE].__newindex__

local function walkable(x, like)
   return isTensor(x) and x._rank > 0 and x._code ~= types.HALF and x._code == like._code and x._count == like._count
end

-- Each walk uses a handle of its own, since the callback may resize x, or drop it.
local pinned = base.alias

--- The storage cell of element k, both from 0.
local function cellOf(x, k)
   if x._gaps == 0 then return x._offset + k end
   local k3 = floor(k / x._n4)
   local k2 = floor(k3 / x._n3)
   local k1 = floor(k2 / x._n2)
   return x._offset + k1 * x._s1 + (k2 - k1 * x._n2) * x._s2 + (k3 - k2 * x._n3) * x._s3 + (k - k3 * x._n4) * x._s4
end

local function checked(record, cell)
   if cell >= record.size then error('tensor out of bounds of its storage, which has shrunk') end
   return cell
end

local function element(x, k)
   local record = bySlot[x._slot]
   local cell = checked(record, cellOf(x, k))
   return read(record, cell)
end

local function write(record, cell, value)
   checked(record, cell)
   if fits(value, record.code) then
      record.data[cell] = value
   else
      local number = not handles.classOf(value) and tonumber(value)
         or error('given function should return a number or nil')
      setCell(handles.makeStorage(record), cell + 1, number)
   end
end

base.shortcut('Tensor', 'apply', function(slow)
   return function(x, f)
      if not walkable(x, x) or rawtype(f) ~= 'function' then return slow(x, f) end
      local own = pinned(x)
      local record, length, stride = bySlot[own._slot], own._count, 1
      if own._gaps ~= 0 then length, stride = base.axis(own, own._rank) end
      local start = 0
      while start < own._count do
         local cell = cellOf(own, start)
         for _ = 1, length do
            local value = f(read(record, checked(record, cell)))
            if value then write(record, cell, value) end
            cell = cell + stride
         end
         start = start + length
      end
      return x
   end
end)

base.shortcut('Tensor', 'map', function(slow)
   return function(x, y, f)
      if not (walkable(x, x) and walkable(y, x)) or rawtype(f) ~= 'function' then return slow(x, y, f) end
      local a, b = pinned(x), pinned(y)
      for k = 0, a._count - 1 do
         local value = f(element(a, k), element(b, k))
         if value then write(bySlot[a._slot], cellOf(a, k), value) end
      end
      return x
   end
end)

base.shortcut('Tensor', 'map2', function(slow)
   return function(x, y, z, f)
      if not (walkable(x, x) and walkable(y, x) and walkable(z, x)) or rawtype(f) ~= 'function' then
         return slow(x, y, z, f)
      end
      local a, b, c = pinned(x), pinned(y), pinned(z)
      for k = 0, a._count - 1 do
         local value = f(element(a, k), element(b, k), element(c, k))
         if value then write(bySlot[a._slot], cellOf(a, k), value) end
      end
      return x
   end
end)

base.shortcut('Storage', 'string', function(slow)
   return function(storage, ...)
      local text = ...
      local record = handles.isStorage(storage) and types.widths[storage._code] == 1 and bySlot[storage._slot]
      if record and record.size > 0 and select('#', ...) <= 1 then
         if select('#', ...) == 0 then return ffi.string(record.data, record.size) end
         if rawtype(text) == 'string' and #text == record.size then
            ffi.copy(record.data, text, #text)
            return storage
         end
      end
      return slow(storage, ...)
   end
end)

local newTable = require 'table.new'

local function nest(x, record, dim, cell)
   local size, stride = base.axis(x, dim)
   local values = newTable(size, 0)
   if dim == x._rank then
      for i = 1, size do values[i] = read(record, cell + (i - 1) * stride) end
   else
      for i = 1, size do values[i] = nest(x, record, dim + 1, cell + (i - 1) * stride) end
   end
   return values
end

base.shortcut('Tensor', 'totable', function(slow)
   return function(x)
      local record = walkable(x, x) and x._count < 2 ^ 26 and bySlot[x._slot]
      return record and x._extent <= record.size and nest(x, record, 1, x._offset) or slow(x)
   end
end)

base.shortcut('Storage', 'totable', function(slow)
   return function(storage)
      local record = handles.isStorage(storage) and storage._code ~= types.HALF and bySlot[storage._slot]
      if not record or record.size >= 2 ^ 26 then return slow(storage) end
      local values = newTable(record.size, 0)
      for i = 1, record.size do values[i] = read(record, i - 1) end
      return values
   end
end)
