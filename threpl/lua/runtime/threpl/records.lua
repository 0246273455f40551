-- On LuaJIT, the record of each storage, and what keeps it alive.
--
-- A record holds `code`, `width`, `size`, and the memory both as a number, `address`, and as a pointer, `data`. Always
-- reach elements through it and check against `size`: a storage can move or shrink under its views. Lua allocates a
-- small one by itself, and hands it over, where it lies, when Python first needs it.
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
local POINTERS = {}
records.elements = types.column('cType')
for code, element in ipairs(records.elements) do
   POINTERS[code] = ffi.typeof(element .. '*')
end
local DOUBLES = ffi.typeof('const double*')
local MOST_BYTES = 2 ^ 24 -- as in `bridge/handles.py`. Larger storages gain from the huge pages that NumPy asks for
local LAZY_BYTES = 2 ^ 20

local malloc = cast('void* (*)(size_t)', host.malloc)
local realloc = cast('void* (*)(void*, size_t)', host.realloc)
local release = cast('void (*)(void*)', host.free)

local holders, bySlot = setmetatable({}, { __mode = 'v' }), {}
local free, slotCount = {}, 0
memory.slots = 0
-- The records that Python knows, by id + 0.5: sparse whole keys would stop LuaJIT compiling the look-ups.
local shared = {}
local lastId = 0

--- `received` counts the descriptions that Python has sent, so it is 0 while Lua owns the memory.
local function newRecord(id, code)
   return { id = id, code = code, width = widths[code], size = 0, address = 0, data = false, users = 0, received = 0 }
end

records.bySlot = bySlot
--- The whole token of each tensor that has too many dimensions for its struct, by slot.
records.wideTokens = {}
--- The record of tensors that have no storage.
records.NONE = newRecord(0, types.BYTE)
records.NONE.users = math.huge

local function locate(record, size, address)
   record.size, record.address, record.data = size, address, cast(POINTERS[record.code], address)
   return record
end

local function addressOf(pointer) return (tonumber(cast('intptr_t', pointer))) end

--- A storage with undefined contents, or nil if it is better left to Python. Give it a handle at once.
function records.allocate(code, size)
   local bytes = size * widths[code]
   local address = bytes <= MOST_BYTES and addressOf(malloc(bytes)) or 0
   if address == 0 then return nil end
   memory.credit, lastId = memory.credit - bytes, lastId - 1 -- Python's ids are positive
   return locate(newRecord(lastId, code), size, address)
end

--- Zeroes a new storage. A large one is usually filled next, so it waits, with its size negated to fail every check.
function records.blank(record)
   local bytes = record.size * record.width
   if bytes < LAZY_BYTES then
      ffi.fill(record.data, bytes)
   else
      record.size = -record.size
   end
end

--- Ends that wait, and gives the record.
function records.settle(record)
   if record.size < 0 then
      record.size = -record.size
      ffi.fill(record.data, record.size * record.width)
   end
   return record
end

--- Lengthens a storage by zeros, unless Python has to.
function records.grow(record, size)
   if size <= records.settle(record).size then return record end
   local bytes, old = size * record.width, record.size * record.width
   local address = record.received == 0 and bytes <= MOST_BYTES and addressOf(realloc(record.data, bytes)) or 0
   if address == 0 then return nil end
   memory.credit = memory.credit - (bytes - old)
   ffi.fill(cast('char*', address + old), bytes - old)
   return locate(record, size, address)
end

--- The record that a description from Python starts with. Give it a handle at once.
function records.receive(description)
   local fields = cast(DOUBLES, description)
   local id = fields[0]
   if id == 0 then return records.NONE end
   local record = shared[id + 0.5] or newRecord(id, fields[1])
   shared[id + 0.5] = locate(record, fields[2], fields[3])
   record.received = record.received + 1
   return record, description -- returned so that it outlives `fields`
end

function records.moved(description)
   local fields = cast(DOUBLES, description)
   local record = shared[fields[0] + 0.5]
   if record then locate(record, fields[2], fields[3]) end
   return description
end

--- Hands a storage that Lua allocated to Python.
function records.share(record)
   host.adopt(record.id, record.code, record.address, records.settle(record).size)
   shared[record.id + 0.5], record.received = record, 1
end

local released = {}

local function drop(record)
   if record.received == 0 then
      release(record.data)
   else
      released[#released + 1] = record.id
      released[#released + 1] = record.received
      shared[record.id + 0.5] = nil
   end
   record.size, record.data = 0, false
end

--- Frees Lua's memory, and puts Python's out of reach.
function records.forgetAll()
   for _, record in ipairs(bySlot) do
      if record and record.data then drop(record) end
   end
end

local function leave(record)
   record.users = record.users - 1
   if record.users == 0 then drop(record) end
end

--- Tells Python of the storages that Lua has let go.
function records.flush()
   if not released[1] then return end
   local pending = released
   released = {}
   for first = 1, #pending, 1000 do
      host.release(unpack(pending, first, math.min(first + 999, #pending)))
   end
end

local function addSlots()
   local added = math.floor(slotCount / 2) + 1024
   for slot = slotCount + 1, slotCount + added do
      bySlot[slot], holders[slot], free[memory.slots + slot - slotCount] = false, false, slot
   end
   slotCount, memory.slots = slotCount + added, memory.slots + added
end

function memory.sweep()
   for slot = 1, slotCount do
      local record = bySlot[slot]
      if record and holders[slot] == nil then
         memory.slots = memory.slots + 1
         bySlot[slot], records.wideTokens[slot], free[memory.slots] = false, nil, slot
         leave(record)
      end
   end
   records.flush()
   -- With a quarter of the slots free, sweeping costs a constant amount for each handle.
   if memory.slots < slotCount / 4 + 256 then addSlots() end
end

--- A slot for a new handle on `record`. Pass the handle to `hold` before anything else. Sweeping here could free
--- memory that a shortcut has the address of, so `call.lua` does that between operations.
function records.claim(record)
   if memory.slots == 0 then addSlots() end
   local slot = free[memory.slots]
   record.users, memory.slots, bySlot[slot] = record.users + 1, memory.slots - 1, record
   holders[slot] = false -- makes the checks that `hold` would, while few values are live
   return slot
end

function records.hold(slot, handle)
   holders[slot] = handle
   return handle
end

--- Points a live handle's slot at another record.
function records.replace(slot, record)
   local old = bySlot[slot]
   if old == record then return end
   record.users, bySlot[slot] = record.users + 1, record
   leave(old)
end

return records
