-- On LuaJIT, the record of each storage, and what keeps it alive.
--
-- A record holds `code`, `size` and the pointer `data`. Always reach elements through it and check
-- against `size`: a storage can move or shrink under its views. A small one starts in Lua's heap,
-- and moves to NumPy's when Python first needs it.
--
-- A handle is a C struct, which cannot refer to a Lua table. So each has a numbered slot, in which
-- `holders` has the handle, weakly, and `bySlot` its record. This is several times faster than a
-- weak-keyed table, and needs no finalizers.

local ffi = require 'ffi'
local host = require 'threpl.host'
local memory = require 'threpl.memory'
local types = require 'threpl.types'

local records = {}

local cast, widths = ffi.cast, types.widths
local POINTERS, ARRAYS = {}, {}
records.elements = {'unsigned char', 'signed char', 'short', 'int', 'int64_t', 'uint16_t', 'float', 'double'}
for code, element in ipairs(records.elements) do
   POINTERS[code], ARRAYS[code] = ffi.typeof(element .. '*'), ffi.typeof(element .. '[?]')
end
local DOUBLES = ffi.typeof('const double*')
local RECORD_OVERHEAD = 256

local holders, bySlot = setmetatable({}, {__mode = 'v'}), {}
local free, freeCount, slotCount = {}, 0, 0
-- The records that Python knows, by id + 0.5: sparse whole keys would stop LuaJIT compiling the look-ups.
local shared = {}
local lastId = 0

--- `buffer` is the memory while Lua owns it, and `address` says where it is once Python does.
local function newRecord(id, code, size, data, buffer)
   return {id = id, code = code, size = size, data = data, buffer = buffer, address = 0, users = 0, received = 0}
end

records.bySlot = bySlot
--- The whole token of each tensor that has too many dimensions for its struct, by slot.
records.wideTokens = {}
--- The record of tensors that have no storage.
records.NONE = newRecord(0, 0, 0, false, false)
records.NONE.users = 1

--- A zeroed storage in Lua's heap. Give it a handle at once.
function records.allocate(code, size)
   if memory.due then memory.collect() end
   memory.charge(size * widths[code] + RECORD_OVERHEAD)
   local buffer = ARRAYS[code](size)
   lastId = lastId - 1 -- Python's ids are positive
   return newRecord(lastId, code, size, cast(POINTERS[code], buffer), buffer)
end

local function locate(record, fields)
   record.size, record.address, record.buffer = fields[2], fields[3], false
   record.data = cast(POINTERS[record.code], cast('intptr_t', record.address))
end

--- The record that a description from Python starts with. Give it a handle at once.
function records.receive(description)
   local fields = cast(DOUBLES, description)
   local id = fields[0]
   if id == 0 then return records.NONE end
   local record = shared[id + 0.5]
   if not record then
      record = newRecord(id, fields[1], 0, false, false)
      shared[id + 0.5] = record
   end
   locate(record, fields)
   record.received = record.received + 1
   return record, description -- returned so that it outlives `fields`
end

function records.moved(description)
   local fields = cast(DOUBLES, description)
   local record = shared[fields[0] + 0.5]
   if record then locate(record, fields) end
   return description
end

--- Moves a storage from Lua's heap to NumPy's.
function records.share(record)
   local bytes = ffi.string(record.buffer, record.size * widths[record.code])
   shared[record.id + 0.5] = record
   records.receive(host.adopt(record.id, record.code, bytes))
end

--- Puts Python's memory out of reach.
function records.forgetAll()
   for _, record in pairs(shared) do record.size = 0 end
end

local released = {}

local function leave(record)
   record.users = record.users - 1
   if record.users == 0 and record.received > 0 then
      released[#released + 1] = record.id
      released[#released + 1] = record.received
      shared[record.id + 0.5], record.size = nil, 0
   end
end

local function flush()
   local pending = released
   released = {}
   for first = 1, #pending, 1000 do host.release(unpack(pending, first, math.min(first + 999, #pending))) end
end

function memory.sweep()
   for slot = 1, slotCount do
      local record = bySlot[slot]
      if record and holders[slot] == nil then
         bySlot[slot], records.wideTokens[slot] = false, nil
         freeCount = freeCount + 1
         free[freeCount] = slot
         leave(record)
      end
   end
   flush()
end

local function findSlots()
   memory.sweep()
   -- With a quarter of the slots free, sweeping costs a constant amount for each handle.
   if freeCount < slotCount / 4 + 64 then
      local added = math.floor(slotCount / 2) + 1024
      for slot = slotCount + 1, slotCount + added do
         bySlot[slot], holders[slot] = false, false
         free[freeCount + slot - slotCount] = slot
      end
      slotCount, freeCount = slotCount + added, freeCount + added
   end
end

--- A slot for a new handle on `record`. Pass the handle to `hold` before anything else.
function records.claim(record)
   record.users = record.users + 1 -- first, since the handle that it came from may be swept
   if freeCount == 0 then findSlots() end
   freeCount = freeCount - 1
   return free[freeCount + 1]
end

function records.hold(slot, handle, record)
   holders[slot], bySlot[slot] = handle, record
   return handle
end

--- Points a live handle's slot at another record.
function records.replace(slot, record)
   local old = bySlot[slot]
   if old == record then return end
   record.users, bySlot[slot] = record.users + 1, record
   leave(old)
   if released[1] then flush() end
end

return records
