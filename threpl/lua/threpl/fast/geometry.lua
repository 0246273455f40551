-- Questions about a tensor's geometry, and views.

local base = require 'threpl.fast.base'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

local isTensor, isStorage, make, change = handles.isTensor, handles.isStorage, handles.make, handles.change
local bySlot, within, axis, view, shortcut = records.bySlot, base.within, base.axis, base.view, base.shortcut

--- Whether the struct holds all of x's geometry.
local function isInline(x) return isTensor(x) and x._rank >= 0 end

local function longStorage(rank, a, b, c, d)
   local record = records.allocate(types.LONG, 4)
   local data = record.data
   data[0], data[1], data[2], data[3], record.size = a, b, c, d, rank
   return handles.makeStorage(record)
end

shortcut('Tensor', 'size', function(slow)
   return function(x, dim)
      if isInline(x) then
         if within(dim, 1, x._rank) then return (axis(x, dim)) end
         if dim == nil then return longStorage(x._rank, x._n1, x._n2, x._n3, x._n4) end
      end
      return slow(x, dim)
   end
end)

shortcut('Tensor', 'stride', function(slow)
   return function(x, dim)
      if isInline(x) then
         if within(dim, 1, x._rank) then return (select(2, axis(x, dim))) end
         if dim == nil then return longStorage(x._rank, x._s1, x._s2, x._s3, x._s4) end
      end
      return slow(x, dim)
   end
end)

for _, name in ipairs {'dim', 'nDimension'} do
   shortcut('Tensor', name, function(slow)
      return function(x) return isInline(x) and x._rank or slow(x) end
   end)
end

shortcut('Tensor', 'nElement', function(slow)
   return function(x) return isInline(x) and x._count or slow(x) end
end)

base.shortcutBoth('numel', function(slow)
   return function(...)
      local x = ...
      return select('#', ...) == 1 and isInline(x) and x._code ~= types.HALF and x._count or slow(...)
   end
end)

shortcut('Tensor', 'storageOffset', function(slow)
   return function(x) return isTensor(x) and x._offset + 1 or slow(x) end
end)

shortcut('Tensor', 'storage', function(slow)
   return function(x)
      if not isTensor(x) then return slow(x) end
      return x._id ~= 0 and handles.makeStorage(bySlot[x._slot]) or nil
   end
end)

shortcut('Storage', 'size', function(slow)
   return function(storage) return isStorage(storage) and bySlot[storage._slot].size or slow(storage) end
end)

shortcut('Tensor', 'isContiguous', function(slow)
   return function(x)
      if isInline(x) then return x._gaps == 0 or x._rank == 0 end
      return slow(x)
   end
end)

shortcut('Tensor', 'contiguous', function(slow)
   return function(x) return isInline(x) and x._gaps == 0 and x or slow(x) end
end)

shortcut('Tensor', 'isSameSizeAs', function(slow)
   return function(x, y)
      if isInline(x) and isInline(y) and x._code == y._code then return base.sameShape(x, y) end
      return slow(x, y)
   end
end)

shortcut('Tensor', 'isSize', function(slow)
   return function(x, sizes)
      local rank, n1, n2, n3, n4
      if isInline(x) and isStorage(sizes) then rank, n1, n2, n3, n4 = base.shape(1, sizes) end
      if not rank then return slow(x, sizes) end
      return x._rank == rank and x._n1 == n1 and x._n2 == n2 and x._n3 == n3 and x._n4 == n4
   end
end)

shortcut('Tensor', 'type', function(slow)
   return function(x, name)
      if isTensor(x) then
         if name == nil then return types.Tensor[x._code].__typename end
         if types.codes[name] == x._code then return x end
      end
      return slow(x, name)
   end
end)

base.shortcutBoth('narrow', function(slow)
   return function(x, dim, first, length)
      if isTensor(x) and within(dim, 1, x._rank) then
         local size, stride = axis(x, dim)
         if within(first, 1, size) and within(length, 1, size - first + 1) then
            local n1, n2, n3, n4 = x._n1, x._n2, x._n3, x._n4
            if dim == 1 then n1 = length elseif dim == 2 then n2 = length end
            if dim == 3 then n3 = length elseif dim == 4 then n4 = length end
            local offset = x._offset + (first - 1) * stride
            return make(bySlot[x._slot], x._code, x._rank, offset, n1, n2, n3, n4, x._s1, x._s2, x._s3, x._s4)
         end
      end
      return slow(x, dim, first, length)
   end
end)

base.shortcutBoth('t', function(slow)
   return function(x)
      if isTensor(x) and x._rank == 2 then return view(x, 2, x._offset, x._n2, x._n1, 1, 1, x._s2, x._s1, 0, 0) end
      return slow(x)
   end
end)

base.shortcutBoth('transpose', function(slow)
   return function(x, a, b)
      if not (isTensor(x) and within(a, 1, x._rank) and within(b, 1, x._rank)) then return slow(x, a, b) end
      local n1, s1 = axis(x, a == 1 and b or b == 1 and a or 1)
      local n2, s2 = axis(x, a == 2 and b or b == 2 and a or 2)
      local n3, s3 = axis(x, a == 3 and b or b == 3 and a or 3)
      local n4, s4 = axis(x, a == 4 and b or b == 4 and a or 4)
      return view(x, x._rank, x._offset, n1, n2, n3, n4, s1, s2, s3, s4)
   end
end)

--- The geometry of `x:view(...)`, or nil.
local function viewed(x, rank, n1, n2, n3, n4)
   if not rank or x._rank < 1 or x._gaps ~= 0 or x._extent > bySlot[x._slot].size then return nil end
   local missing = -x._count / (n1 * n2 * n3 * n4)
   if missing > 0 then -- one size is -1, or three are
      if missing % 1 ~= 0 then return nil end
      if n1 < 0 then n1 = missing
      elseif n2 < 0 then n2 = missing
      elseif n3 < 0 then n3 = missing
      else n4 = missing end
   end
   if n1 * n2 * n3 * n4 ~= x._count or math.min(n1, n2, n3, n4) < 1 then return nil end
   return rank, x._offset, n1, n2, n3, n4, base.strides(rank, n2, n3, n4)
end

local function stretched(size, wanted) return size == wanted or size == 1 end

--- The geometry of `x:expand(...)`, or nil.
local function expanded(x, rank, n1, n2, n3, n4)
   if rank ~= x._rank or math.min(n1, n2, n3, n4) < 1 or n1 * n2 * n3 * n4 > 2 ^ 53 then return nil end
   if not (stretched(x._n1, n1) and stretched(x._n2, n2) and stretched(x._n3, n3) and stretched(x._n4, n4)) then
      return nil
   end
   local min = math.min -- a stride survives unless its size was 1
   return rank, x._offset, n1, n2, n3, n4,
      x._s1 * min(x._n1 - 1, 1), x._s2 * min(x._n2 - 1, 1), x._s3 * min(x._n3 - 1, 1), x._s4 * min(x._n4 - 1, 1)
end

--- Puts a geometry on x's storage into `result`, or into a new tensor. nil if there is no geometry.
local function deliver(result, x, rank, ...)
   if not rank then return nil end
   if result then return change(result, bySlot[x._slot], rank, ...) end
   return view(x, rank, ...)
end

local function shapeOf(y)
   if isTensor(y) and y._rank > 0 then return y._rank, y._n1, y._n2, y._n3, y._n4 end
end

for name, geometry in pairs {view = viewed, expand = expanded} do
   base.shortcutBoth(name, function(slow)
      return function(first, ...)
         local second = ...
         if not isTensor(first) then return slow(first, ...) end
         local result
         if not isTensor(second) then
            result = deliver(nil, first, geometry(first, base.shape(-1, ...)))
         elseif first._code == second._code then
            result = deliver(first, second, geometry(second, base.shape(-1, select(2, ...))))
         end
         return result or slow(first, ...)
      end
   end)
   base.shortcutBoth(name .. 'As', function(slow)
      return function(first, ...)
         local count, second, third = select('#', ...), ...
         return isTensor(first) and isTensor(second) and (
            count == 1 and deliver(nil, first, geometry(first, shapeOf(second)))
            or count == 2 and first._code == second._code and deliver(first, second, geometry(second, shapeOf(third)))
         ) or slow(first, ...)
      end
   end)
end

shortcut('Tensor', 'set', function(slow)
   return function(x, ...)
      local y = ...
      if isTensor(x) and isInline(y) and x._code == y._code then
         return change(x, bySlot[y._slot], y._rank, y._offset, y._n1, y._n2, y._n3, y._n4, y._s1, y._s2, y._s3, y._s4)
      end
      local _, offset, sizes = ...
      if select('#', ...) == 3 and isTensor(x) and isStorage(y) and y._code == x._code and isStorage(sizes) then
         local record, rank, n1, n2, n3, n4 = bySlot[y._slot], base.shape(1, sizes)
         if rank and within(offset, 1, record.size - n1 * n2 * n3 * n4 + 1) then
            return change(x, record, rank, offset - 1, n1, n2, n3, n4, base.strides(rank, n2, n3, n4))
         end
      end
      return slow(x, ...)
   end
end)
