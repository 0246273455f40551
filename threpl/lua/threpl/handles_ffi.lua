-- Tensor and storage handles on LuaJIT: structs that hold the geometry, so that compiled code can
-- make views and reach elements without Python.

local ffi = require 'ffi'
local host = require 'threpl.host'
local records = require 'threpl.records'
local types = require 'threpl.types'

local handles = {}

local abs, cast, istype, rawtype, rawgetmetatable = math.abs, ffi.cast, ffi.istype, type, getmetatable
local bySlot, wideTokens, claim, hold = records.bySlot, records.wideTokens, records.claim, records.hold

-- Fields shadow methods, hence the underscores. Unused dimensions have size 1 and stride 0, which
-- lets geometry be computed without loops: the compiler does badly on short ones. A tensor of more
-- than four dimensions has rank -1, and is left to Python.
local FIELDS = [[struct {
   CONST int32_t _code, _rank;
   CONST double _id, _offset, _n1, _n2, _n3, _n4, _s1, _s2, _s3, _s4;  // up to here, the token
   CONST double _count, _extent;
   CONST double _gaps;  // zero if contiguous
   CONST int32_t _slot;
}]]
local Tensor = ffi.typeof((FIELDS:gsub('CONST', 'const')))
local Writable = ffi.typeof((FIELDS:gsub('CONST', '')) .. '*')
local Storage = ffi.typeof('struct { const int32_t _code, _slot; }')
local TOKEN_BYTES, RECORD_BYTES = ffi.offsetof(Tensor, '_count'), 32
local BYTES = ffi.typeof('const char*')

local function derived(offset, n1, n2, n3, n4, s1, s2, s3, s4)
   local inner = n2 * n3 * n4
   return n1 * inner,
      offset + (n1 - 1) * s1 + (n2 - 1) * s2 + (n3 - 1) * s3 + (n4 - 1) * s4 + 1,
      (n1 - 1) * abs(s1 - inner) + (n2 - 1) * abs(s2 - n3 * n4) + (n3 - 1) * abs(s3 - n4) + (n4 - 1) * abs(s4 - 1)
end

function handles.make(record, code, rank, offset, n1, n2, n3, n4, s1, s2, s3, s4)
   local slot = claim(record)
   local count, extent, gaps = derived(offset, n1, n2, n3, n4, s1, s2, s3, s4)
   local x = Tensor(code, rank, record.id, offset, n1, n2, n3, n4, s1, s2, s3, s4, count, extent, gaps, slot)
   return hold(slot, x, record)
end

function handles.change(x, record, rank, offset, n1, n2, n3, n4, s1, s2, s3, s4)
   local w = cast(Writable, cast(BYTES, x))
   w._rank, w._id, w._offset = rank, record.id, offset
   w._n1, w._n2, w._n3, w._n4, w._s1, w._s2, w._s3, w._s4 = n1, n2, n3, n4, s1, s2, s3, s4
   w._count, w._extent, w._gaps = derived(offset, n1, n2, n3, n4, s1, s2, s3, s4)
   records.replace(x._slot, record)
   return x
end

function handles.makeStorage(record)
   local slot = claim(record)
   return hold(slot, Storage(record.code, slot), record)
end

local incoming = ffi.new((FIELDS:gsub('CONST', '')))

local function decode(description)
   ffi.copy(incoming, cast(BYTES, description) + RECORD_BYTES, TOKEN_BYTES)
   local g = incoming
   return g._rank, g._offset, g._n1, g._n2, g._n3, g._n4, g._s1, g._s2, g._s3, g._s4
end

local function noteWide(x, description)
   if #description > RECORD_BYTES + TOKEN_BYTES then wideTokens[x._slot] = description:sub(RECORD_BYTES + 1) end
   return x
end

function handles.tensor(description)
   local code = cast('const double*', description)[1]
   return noteWide(handles.make(records.receive(description), code, decode(description)), description)
end

function handles.rebind(x, description)
   noteWide(handles.change(x, records.receive(description), decode(description)), description)
end

function handles.storage(description)
   return handles.makeStorage((records.receive(description)))
end

handles.moved, handles.forgetAll = records.moved, records.forgetAll

local function isTensor(value) return rawtype(value) == 'cdata' and istype(Tensor, value) end
local function isStorage(value) return rawtype(value) == 'cdata' and istype(Storage, value) end
handles.isTensor, handles.isStorage, handles.rawtype = isTensor, isStorage, rawtype

local tensorClasses, storageClasses = types.Tensor, types.Storage

--- What Python is sent for any cdata.
function handles.token(value)
   local isView = istype(Tensor, value)
   if not (isView or istype(Storage, value)) then return value end
   local record = bySlot[value._slot]
   if record.buffer then records.share(record) end
   if not isView then return record.id end
   return value._rank < 0 and wideTokens[value._slot] or ffi.string(value, TOKEN_BYTES)
end

--- The class table of a handle, or nil for any other value.
local function classOf(value)
   if rawtype(value) ~= 'cdata' then return nil end
   if istype(Tensor, value) then return tensorClasses[value._code] end
   if istype(Storage, value) then return storageClasses[value._code] end
end
handles.classOf = classOf

-- A metatype is frozen, while scripts change the classes, so each event looks in the class table.
local function metatype(classes)
   local events = {
      __index = function(x, key)
         local index = classes[x._code].__index
         if rawtype(index) == 'table' then return index[key] end
         return (index(x, key))
      end,
      __newindex = function(x, key, value) classes[x._code].__newindex(x, key, value) end,
      __eq = function(a, b)
         local class = classOf(a)
         return class ~= nil and class == classOf(b) and class.__eq(a, b)
      end,
      __call = function(x, ...) return classes[x._code].__call(x, ...) end,
   }
   for event in ('add sub mul div mod pow concat lt le unm len tostring'):gmatch('%a+') do
      -- Compiled one by one, so that each is a separate function to the trace compiler.
      local source = 'local classOf = ... return function(a, b) return ((classOf(a) or classOf(b)).__%s(a, b)) end'
      events['__' .. event] = loadstring(source:format(event), '=[threpl]/threpl/event')(classOf)
   end
   return events
end
ffi.metatype(Tensor, metatype(tensorClasses))
ffi.metatype(Storage, metatype(storageClasses))

-- To scripts, handles are userdata with a class.
host.replace('type', function(...)
   local name = rawtype(...)
   if name == 'cdata' and (istype(Tensor, (...)) or istype(Storage, (...))) then return 'userdata' end
   return name
end)
host.replace('getmetatable', function(value) return classOf(value) or rawgetmetatable(value) end)

return handles
