-- Raw pointers for LuaJIT's FFI: `x:data()` and `x:cdata()`.

local torch = package.loaded.torch
local ffi = require 'ffi'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

--- The record of a handle, once its memory is where it will stay until it is resized.
local function settled(x)
   if not handles.classOf(x) then error('expected a tensor or a storage, got ' .. torch.type(x)) end
   local record = records.bySlot[x._slot]
   if record.buffer then records.share(record) end
   return record
end

--- x:data(), torch.data(x, [asNumber]): An FFI pointer to the first element, valid until the storage is resized.
local function data(x)
   local record = settled(x)
   if record == records.NONE then return nil end
   return record.data + (handles.isTensor(x) and x._offset or 0)
end

-- `cdata` gives a snapshot, laid out as Torch7's struct. It lives as long as the handle.
local snapshots = setmetatable({}, {__mode = 'k'})
local layouts = setmetatable({}, {__index = function(known, code)
   local storage = ffi.typeof('struct { ' .. records.elements[code] .. ' *data; ptrdiff_t size; }')
   local tensor = ffi.typeof(
      'struct { int64_t *size, *stride; int nDimension; $ *storage; ptrdiff_t storageOffset; }', storage)
   known[code] = {storage = ffi.typeof('$[1]', storage), tensor = ffi.typeof('$[1]', tensor)}
   return known[code]
end})

--- x:cdata(), torch.cdata(x, [asNumber]): An FFI pointer to a copy of the geometry, in Torch7's struct.
local function cdata(x)
   local record, layout = settled(x), layouts[x._code]
   local storage = record ~= records.NONE and layout.storage({{record.data, record.size}}) or nil
   local parts = {storage, outer = storage}
   if handles.isTensor(x) then
      local rank = x:dim()
      parts.size = ffi.new('int64_t[?]', rank, x:size():totable())
      parts.stride = ffi.new('int64_t[?]', rank, x:stride():totable())
      parts.outer = layout.tensor()
      local struct = parts.outer[0]
      struct.size, struct.stride, struct.nDimension = parts.size, parts.stride, rank
      struct.storage, struct.storageOffset = storage, x._offset
   end
   parts.earlier, snapshots[x] = snapshots[x], parts
   return parts.outer + 0
end

for name, pointer in pairs {data = data, cdata = cdata} do
   for code = 1, #types.names do
      types.Tensor[code][name], types.Storage[code][name] = pointer, pointer
   end
   torch[name] = function(x, asNumber)
      if x == nil then return nil end
      return asNumber and ffi.cast('intptr_t', pointer(x)) or pointer(x)
   end
end
