-- Tensors that several sessions hold at once, and the numbers that identify objects. See `bridge/sharing.py`.

local call = require 'threpl.call'
local followed = require 'threpl.followed'
local memory = require 'threpl.memory'
local types = require 'threpl.types'

local handles, service = call.handles, call.service('sharing')
local records = jit and require 'threpl.records'
local peers, changed = followed.peers, followed.changed

local sharing = {}

local STEP = 16 -- so that a number looks like an address
local numbers, byNumber = setmetatable({}, { __mode = 'k' }), setmetatable({}, { __mode = 'v' })
-- The tensors, and the records of storages, whose number only this session knows. A script may hand it to another
-- thread, so Python is told when threads next meet.
local named = setmetatable({}, { __mode = 'k' })
local lastNumber, limit, isConnected = 0, 0, false

local function familyOf(value) return type(value) == 'userdata' and types.families[getmetatable(value) or false] end
sharing.familyOf = familyOf

--- A number that nothing in the process has had.
local function newNumber()
   if lastNumber + STEP >= limit then
      lastNumber, limit = service.reserve_numbers()
   end
   lastNumber = lastNumber + STEP
   return lastNumber
end

--- Each call of x:storage() makes a new handle, so the number lies with the storage itself.
local function numberOfStorage(storage)
   if not records then return service.number_storage(storage, newNumber()) end
   local record = records.bySlot[storage._slot]
   if record.number then return record.number end
   if record.received == 0 then
      record.number, named[record] = newNumber(), true
   else
      record.number = service.number_storage(storage, newNumber())
   end
   return record.number
end

--- A number that identifies an object. A tensor or a storage has the same one in every session.
function sharing.numberOf(object)
   local family = familyOf(object)
   if family == 'Storage' then return numberOfStorage(object) end
   if not numbers[object] then
      local number = newNumber()
      numbers[object] = number
      if family then
         byNumber[number], named[object] = object, true
      end
   end
   return numbers[object]
end

local function tellChanged(number, description)
   local x = byNumber[number]
   if x and not changed[x] then
      handles.rebind(x, description)
      changed[x] = nil
   else
      handles.tensor(description) -- every description must come to a handle, which releases it
   end
end

local function follow(x, peer)
   peers[x], named[x] = peer, nil
   return peer
end

local function connect()
   if not isConnected then service.connect(tellChanged) end
   isConnected = true
end

--- What stands for a tensor in Python, and so in other sessions.
function sharing.share(x)
   connect()
   return peers[x] or follow(x, service.share(sharing.numberOf(x), x))
end

--- This session's handle on a shared tensor.
function sharing.receive(peer, number)
   local x = byNumber[number]
   if x then return x end
   connect()
   x = service.follow(peer)
   numbers[x], byNumber[number] = number, x
   follow(x, peer)
   return x
end

--- Empties a set into a list.
local function takeAll(set)
   local list = {}
   for member in next, set do
      list[#list + 1], set[member] = member, nil
   end
   return list
end

local function publishChanges()
   for _, x in ipairs(takeAll(changed)) do
      service.publish(peers[x], x)
   end
end

local function publishNumbers()
   for _, object in ipairs(takeAll(named)) do
      if familyOf(object) then
         sharing.share(object)
      elseif object.data then -- a record that has not been freed
         service.number_storage(handles.makeStorage(object), object.number)
      end
   end
end

-- A changed tensor is kept until it is published, which in a program that meets no other thread would be for ever.
table.insert(memory.before, publishChanges)

--- For before anything that another thread can notice.
function sharing.publish()
   if next(named) then publishNumbers() end
   if next(changed) then publishChanges() end
end

--- As `call.service`, for functions through which threads meet. Those that wait or read must catch up themselves.
function sharing.service(module)
   local plain = call.service(module)
   return setmetatable({}, {
      __index = function(functions, name)
         local f = plain[name]
         functions[name] = function(...)
            sharing.publish()
            return f(...)
         end
         return functions[name]
      end,
   })
end

--- Calls `wait(...)`, during which the other threads may look at shared tensors, and change them.
function sharing.during(wait, ...)
   sharing.publish()
   wait(...)
   service.catch_up()
end

--- The tensor or the storage that has this number in any session, or nil.
function sharing.find(number)
   if byNumber[number] then return byNumber[number] end
   sharing.publish()
   local value, kind = service.find(number)
   return kind and sharing.receive(value, number) or value
end

--- Counts a reference that a script holds by number. While there is one, the tensor or the storage is not freed.
function sharing.countReference(object, change)
   local family = familyOf(object) or error('expected a tensor or a storage, got ' .. type(object))
   sharing.publish() -- its number must last as long as it does
   service.count_reference(family == 'Tensor' and sharing.share(object) or object, change)
end

return sharing
