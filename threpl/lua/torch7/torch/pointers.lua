-- Raw pointers for LuaJIT's FFI: `x:data()` and `x:cdata()`.

local ffi = require 'ffi'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

local function recordOf(x)
   if not handles.classOf(x) then error('expected a tensor or a storage, got ' .. torch.type(x)) end
   return records.settle(records.bySlot[x._slot])
end

--- x:data(), torch.data(x, [asNumber]): An FFI pointer to the first element, valid until the storage is resized.
local function data(x)
   local record = recordOf(x)
   if record == records.NONE then return nil end
   return record.data + (handles.isTensor(x) and x._offset or 0)
end

-- TH's types, which scripts mention in their own declarations.
ffi.cdef 'typedef struct THAllocator THAllocator; typedef struct { unsigned short x; } THHalf;'
for code, name in ipairs(types.names) do
   ffi.cdef((([[
      typedef struct TH@Storage {
         ELEMENT *data; ptrdiff_t size; int refcount; char flag; THAllocator *allocator; void *allocatorContext;
      } TH@Storage;
      typedef struct TH@Tensor {
         int64_t *size, *stride; int nDimension; TH@Storage *storage; ptrdiff_t storageOffset; int refcount; char flag;
      } TH@Tensor;]]):gsub('@', name):gsub('ELEMENT', records.elements[code])))
end

--- The tensor or storage that a pointer from `cdata` stands for.
local owners = setmetatable({}, { __mode = 'k' })

-- Each handle has one snapshot, laid out as Torch7's struct, which every call of `cdata` brings up to date.
local snapshots = setmetatable({}, { __mode = 'k' })
local MAX_RANK = 64
local layouts = setmetatable({}, {
   __index = function(known, code)
      local name = 'TH' .. types.names[code]
      known[code] = ffi.typeof(
         string.format(
            'struct { %sTensor tensor[1]; %sStorage storage[1]; int64_t size[%d], stride[%d]; }',
            name,
            name,
            MAX_RANK,
            MAX_RANK
         )
      )
      return known[code]
   end,
})

--- x:cdata(), torch.cdata(x, [asNumber]): An FFI pointer to a copy of the geometry, in Torch7's struct.
local function cdata(x)
   local record = recordOf(x)
   local snapshot = snapshots[x] or layouts[x._code]()
   snapshots[x], snapshot.storage[0].data, snapshot.storage[0].size = snapshot, record.data or nil, record.size
   local pointer = snapshot.storage + 0
   if handles.isTensor(x) then
      for dim = 1, x:dim() do
         snapshot.size[dim - 1], snapshot.stride[dim - 1] = x:size(dim), x:stride(dim)
      end
      local struct = snapshot.tensor[0]
      struct.size, struct.stride, struct.nDimension = snapshot.size, snapshot.stride, x:dim()
      struct.storage, struct.storageOffset = record ~= records.NONE and pointer or nil, x._offset
      pointer = snapshot.tensor + 0
   end
   owners[pointer] = x
   return pointer
end

for name, pointer in pairs { data = data, cdata = cdata } do
   for code = 1, #types.names do
      types.Tensor[code][name], types.Storage[code][name] = pointer, pointer
   end
   torch[name] = function(x, asNumber)
      if x == nil then return nil end
      return asNumber and ffi.cast('intptr_t', pointer(x)) or pointer(x)
   end
end

return { owners = owners }
