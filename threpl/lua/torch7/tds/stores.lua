-- Where a tds container keeps its entries: in a Lua table, which is quick, until a worker is given it.
-- Then they move to `bridge/services/torch7/tds.py`.

local classes = require 'torch.classes'
local sharing = require 'threpl.sharing'
local userdata = require 'threpl.userdata'

local service = sharing.service('tds')

local stores = {}

local byKind, kindOf = {}, {}
local own = setmetatable({}, { __mode = 'k' }) -- `entries` and `size`; or for a shared container, `store`
local byNumber = setmetatable({}, { __mode = 'v' })
local PLAIN = { number = true, string = true, boolean = true, ['nil'] = true }

function stores.class(kind)
   local class = { __typename = 'tds.' .. kind }
   byKind[kind], kindOf[class] = class, kind
   classes.register(class.__typename, class)
   return class
end

function stores.new(kind)
   local container = userdata.new(byKind[kind])
   own[container] = { entries = {}, size = 0, isHash = kind == 'Hash', store = false }
   return container
end

function stores.isContainer(value) return own[value] ~= nil end

function stores.checked(value)
   if PLAIN[type(value)] or own[value] or torch.isTensor(value) or torch.isStorage(value) then return value end
   error(string.format('unsupported key/value type <%s> (set)', torch.type(value)))
end

local function outgoing(value)
   if PLAIN[type(value)] then return value end
   return own[value] and stores.share(value) or sharing.familyOf(value) == 'Tensor' and sharing.share(value) or value
end

--- This session's container on a store.
function stores.receive(store, kind, number)
   local container = byNumber[number] or stores.new(kind)
   byNumber[number], own[container].store = container, store
   return container
end

local function incoming(value, kind, number)
   if not kind then return value end
   return kind == 'Tensor' and sharing.receive(value, number) or stores.receive(value, kind, number)
end

--- Moves the entries to Python, and gives their store.
function stores.share(container)
   local state = own[container]
   if state.store then return state.store end
   local number, entries, plain = sharing.numberOf(container), state.entries, {}
   local store = service.store(kindOf[classes.classOf(container)], number, state.size)
   state.store, state.entries, byNumber[number] = store, nil, container
   for key, value in pairs(entries) do
      local isPlain = (type(key) == 'string' or type(key) == 'number') and PLAIN[type(value)]
      if isPlain then
         plain[key] = value
      else
         service.put(store, outgoing(key), outgoing(value))
      end
   end
   service.fill(store, plain)
   return store
end

function stores.get(container, key)
   local state = own[container]
   if state.store then return incoming(service.get(state.store, outgoing(key))) end
   return state.entries[key]
end

function stores.put(container, key, value)
   local state = own[container]
   if state.store then return service.put(state.store, outgoing(key), outgoing(value)) end
   if state.isHash then
      state.size = state.size + (type(value) ~= 'nil' and 1 or 0) - (type(state.entries[key]) ~= 'nil' and 1 or 0)
   else
      state.size = math.max(state.size, key)
   end
   state.entries[key] = value
end

function stores.count(container)
   local state = own[container]
   return state.store and service.size(state.store) or state.size
end

function stores.resize(container, size)
   local state = own[container]
   if state.store then return service.resize(state.store, size) end
   if next(state.entries) then -- a counter has none, and may go from any count to any other
      for i = size + 1, state.size do
         state.entries[i] = nil
      end
   end
   state.size = size
end

function stores.increase(container) return service.increase(stores.share(container)) end

function stores.pairs(container)
   local entries, key = own[container].entries, nil
   local step = entries and pairs(entries)
   local keys, i = not entries and service.keys(own[container].store), 0
   return function()
      local value
      if entries then
         key, value = step(entries, key)
         return key, value
      end
      repeat -- past those that have been removed meanwhile
         i = i + 1
         key = keys[i]
         if type(key) == 'table' then key = incoming(unpack(key)) end
         if type(key) ~= 'nil' then value = stores.get(container, key) end
      until type(key) == 'nil' or type(value) ~= 'nil'
      return key, value
   end
end

return stores
