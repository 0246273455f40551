-- Tensors that several sessions hold at once, and the numbers that identify objects. See `bridge/sharing.py`.

local call = require 'threpl.call'
local followed = require 'threpl.followed'
local memory = require 'threpl.memory'
local types = require 'threpl.types'

local handles, service = call.handles, call.service('sharing')
local peers, changed = followed.peers, followed.changed

local sharing = {}

local STEP = 16 -- so that a number looks like an address
local numbers, byNumber = setmetatable({}, { __mode = 'k' }), setmetatable({}, { __mode = 'v' })
-- Tensors whose number a script has. It may hand that to another thread, so they are shared when threads next meet.
local named = setmetatable({}, { __mode = 'k' })
local lastNumber, limit, isConnected = 0, 0, false

local function familyOf(value) return type(value) == 'userdata' and types.families[getmetatable(value) or false] end
sharing.familyOf = familyOf

--- A number that nothing in the process has had.
function sharing.newNumber()
   if lastNumber + STEP >= limit then
      lastNumber, limit = service.reserve_numbers()
   end
   lastNumber = lastNumber + STEP
   return lastNumber
end

--- A number that identifies an object. A tensor or a storage has the same one in every session.
function sharing.numberOf(object)
   local family = familyOf(object)
   if family == 'Storage' then return service.number_storage(object, sharing.newNumber()) end
   if not numbers[object] then
      local number = sharing.newNumber()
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

local function publishChanges()
   local tensors = {}
   for x in next, changed do
      tensors[#tensors + 1], changed[x] = x, nil
   end
   for _, x in ipairs(tensors) do
      service.publish(peers[x], x)
   end
end

-- A changed tensor is kept until it is published, which in a program that meets no other thread would be for ever.
table.insert(memory.before, publishChanges)

--- For before anything that another thread can notice.
function sharing.publish()
   if next(named) then
      local tensors = {}
      for x in next, named do
         tensors[#tensors + 1] = x
      end
      for _, x in ipairs(tensors) do
         sharing.share(x)
      end
   end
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
   local value, kind = service.find(number)
   return kind and sharing.receive(value, number) or value
end

--- Counts a reference that a script holds by number. While there is one, the tensor or the storage is not freed.
function sharing.countReference(object, change)
   service.count_reference(familyOf(object) == 'Tensor' and sharing.share(object) or object, change)
end

return sharing
