-- Tensor and storage handles on LuaJIT: structs that hold the geometry, so that compiled code can
-- make views and reach elements without Python.

local ffi = require 'ffi'
local followed = require 'threpl.followed'
local host = require 'threpl.host'
local records = require 'threpl.records'
local types = require 'threpl.types'

local handles = {}

local copy = ffi.copy
local abs, cast, istype, rawtype, rawgetmetatable = math.abs, ffi.cast, ffi.istype, type, getmetatable
local bySlot, wideTokens, claim, hold = records.bySlot, records.wideTokens, records.claim, records.hold

-- Fields shadow methods, hence the underscores. Unused dimensions have size 1 and stride 0, which
-- lets geometry be computed without loops: the compiler does badly on short ones. A tensor of more
-- than five dimensions has rank -1, and is left to Python. Past 128 bytes, making a struct is slower.
local FIELDS = [[struct {
   CONST int32_t _slot;
   CONST int16_t _code, _rank;  // from here, the token
   CONST double _id, _offset, _n1, _n2, _n3, _n4, _n5, _s1, _s2, _s3, _s4, _s5;  // up to here
   CONST double _count, _extent;
   CONST double _gaps;  // zero if contiguous
}]]
local Tensor = ffi.typeof((FIELDS:gsub('CONST', 'const')))
local Writable = ffi.typeof((FIELDS:gsub('CONST', '')) .. '*')
local Storage = ffi.typeof('struct { const int32_t _code, _slot; }')
local TOKEN_START, RECORD_BYTES = ffi.offsetof(Tensor, '_code'), 32
local TOKEN_BYTES = ffi.offsetof(Tensor, '_count') - TOKEN_START
local BYTES = ffi.typeof('const char*')

local HANDLE_BYTES = ffi.sizeof(Tensor)

-- A handle is made by filling in a draft, whose sizes `N` and strides `S` count from 1. Passing it in memory, and not
-- as arguments, lets a loop with many views compile: LuaJIT has room for only 128 values that outlive a call.
local blank = Tensor()
local draft, image = cast(Writable, cast(BYTES, blank)), cast(ffi.typeof('$*', Tensor), cast(BYTES, blank))
local N, S = cast('double*', draft) + 2, cast('double*', draft) + 7
handles.N, handles.S, handles.blank = N, S, blank

function handles.draft(x) copy(draft, x, HANDLE_BYTES) end

local function finish(x, record)
   if not x then
      local slot = claim(record)
      draft._slot = slot
      return hold(slot, Tensor(image[0]))
   end
   draft._slot = x._slot
   copy(cast(Writable, cast(BYTES, x)), draft, HANDLE_BYTES)
   records.replace(x._slot, record)
   followed.notice(x)
   return x
end

--- Gives the draft to the handle `x`; or if there is none, to a new handle.
function handles.place(x, record, code, rank, offset)
   draft._code, draft._rank, draft._id, draft._offset = code, rank, record.id, offset
   local m3 = N[4] * N[5]
   local m2 = N[3] * m3
   local m1 = N[2] * m2
   local last1, last2, last3, last4, last5 = N[1] - 1, N[2] - 1, N[3] - 1, N[4] - 1, N[5] - 1
   draft._count = N[1] * m1
   draft._extent = offset + last1 * S[1] + last2 * S[2] + last3 * S[3] + last4 * S[4] + last5 * S[5] + 1
   draft._gaps = last1 * abs(S[1] - m1)
      + last2 * abs(S[2] - m2)
      + last3 * abs(S[3] - m3)
      + last4 * abs(S[4] - N[5])
      + last5 * abs(S[5] - 1)
   return finish(x, record)
end

function handles.makeStorage(record)
   local slot = claim(record)
   return hold(slot, Storage(record.code, slot))
end

local function described(x, description)
   copy(cast('char*', draft) + TOKEN_START, cast(BYTES, description) + RECORD_BYTES, TOKEN_BYTES)
   x = handles.place(x, records.receive(description), draft._code, draft._rank, draft._offset)
   if #description > RECORD_BYTES + TOKEN_BYTES then wideTokens[x._slot] = description:sub(RECORD_BYTES + 1) end
   return x
end

function handles.tensor(description) return described(nil, description) end

function handles.rebind(x, description)
   described(x, description)
   records.flush()
end

function handles.storage(description) return handles.makeStorage((records.receive(description))) end

handles.moved, handles.forgetAll = records.moved, records.forgetAll

local function isTensor(value) return rawtype(value) == 'cdata' and istype(Tensor, value) end
local function isStorage(value) return rawtype(value) == 'cdata' and istype(Storage, value) end
handles.isTensor, handles.isStorage, handles.rawtype = isTensor, isStorage, rawtype

local tensorClasses, storageClasses, ownHooks = types.Tensor, types.Storage, types.ownHooks

--- What Python is sent for any cdata.
function handles.token(value)
   local isView = istype(Tensor, value)
   if not (isView or istype(Storage, value)) then return value end
   local record = bySlot[value._slot]
   if record.received == 0 and record.id < 0 then records.share(record) end
   if not isView then return record.id end
   return value._rank < 0 and wideTokens[value._slot] or ffi.string(cast(BYTES, value) + TOKEN_START, TOKEN_BYTES)
end

--- The class table of a handle, or nil for any other value.
local function classOf(value)
   if rawtype(value) ~= 'cdata' then return nil end
   if istype(Tensor, value) then return tensorClasses[value._code] end
   if istype(Storage, value) then return storageClasses[value._code] end
end
handles.classOf = classOf

local function isOwn(class, event, hook) return ownHooks[class[event]] and ownHooks[class[hook]] end
local function refuse() end

-- A metatype is frozen, while scripts change the classes, so each event looks in the class table.
local function metatype(classes)
   --- A method, an element or a view, if that takes no more than a shortcut.
   local function lookUp(x, key)
      if not isOwn(classes[x._code], '__index', '__index__') then return nil end
      if rawtype(key) == 'string' then return classes[x._code][key] end
      if rawtype(key) ~= 'cdata' then return classes.getQuickly(x, key) end
   end
   local function setterOf(x, key, value)
      return isOwn(classes[x._code], '__newindex', '__newindex__') and classes.setterOf(x, key, value)
   end
   local events = { -- `call.lua` explains the varargs
      __index = function(x, key, ...)
         local value = lookUp(x, key)
         if value then return value end
         local index = classes[x._code].__index
         if rawtype(index) == 'table' then return index[key] end
         return (index(x, key))
      end,
      __newindex = function(x, key, value, ...)
         if not (setterOf(x, key, value) or refuse)(x, key, value) then classes[x._code].__newindex(x, key, value) end
      end,
      __eq = function(a, b)
         local class = classOf(a)
         return class ~= nil and class == classOf(b) and class.__eq(a, b)
      end,
      __call = function(x, ...) return classes[x._code].__call(x, ...) end,
   }
   for event in ('add sub mul div mod pow concat lt le unm len tostring'):gmatch('%a+') do
      -- Compiled one by one, so that each is a separate function to the trace compiler.
      local source = 'local of = ... return function(a, b, ...) return ((of(a) or of(b)).__%s(a, b)) end'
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
