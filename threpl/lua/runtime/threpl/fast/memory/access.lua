-- Where a tensor's elements are. An address is a number, and a pointer has the element's type.

local bySlot = require('threpl.records').bySlot

local access = {}

local max = math.max

--- The address of the first element; or false if there is none, or the storage has shrunk.
function access.address(x)
   local record = bySlot[x._slot]
   return x._count > 0 and x._extent <= record.size and record.address + x._offset * record.width
end

local addressOf = access.address

--- The same, if x has no more elements than `limit`.
function access.addressIfSmall(x, limit) return x._count <= limit and addressOf(x) end

--- A pointer to the elements of a contiguous tensor; or false.
function access.elements(x) return x._gaps == 0 and addressOf(x) and bySlot[x._slot].data + x._offset end

--- Whether y can be read beside x: it has the same type and as many elements.
function access.pairsWith(y, x) return y._code == x._code and y._count == x._count and addressOf(y) end

--- Whether two tensors lie in separate stretches of memory. Two storages share theirs if one is a window on the other.
function access.areApart(x, y)
   local a, b = bySlot[x._slot], bySlot[y._slot]
   local gapAfterX = b.address + y._offset * b.width - (a.address + x._extent * a.width)
   local gapAfterY = a.address + x._offset * a.width - (b.address + y._extent * b.width)
   return max(gapAfterX, gapAfterY) >= 0
end

return access
