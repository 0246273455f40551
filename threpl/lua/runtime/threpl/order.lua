-- `pairs` and `next`, with the same order in every process.
--
-- LuaJIT places a string key by a number that it draws when the string is made. Seeding those draws would not do: they
-- also count every other string, such as the script's path, and a string that is collected and made again draws anew.
--
-- So keys are sorted: numbers, strings, then booleans. Objects come last, by their addresses as in Torch7.
-- An *order* is such a list of `keys`, the `places` of the keys in it, and a `step` that walks it as `next` would.
-- It stays good while keys are only cleared.

local next, pairs, rawtype = next, pairs, type -- Lua's own
local rawget, rawequal, sort = rawget, rawequal, table.sort

local SMALL = 32 -- tables of up to this many keys share their orders
local MOST_SHAPES = 2000
local WEAK_KEYS, WEAK_VALUES = { __mode = 'k' }, { __mode = 'v' }
local IS_SORTED = { number = true, string = true, boolean = true }

local orders = setmetatable({}, WEAK_KEYS) -- each table's last order, which may lack newer keys
local walks = setmetatable({}, WEAK_KEYS) -- the order, for a table that `next` is in the middle of
local orderedNext

--- Comparing a cdata with nil would call its `__eq`.
local function isNil(value) return not value and value ~= false end

--- The first entry at or after a place, and that place.
local function entryFrom(order, t, first)
   local keys = order.keys
   for place = first, order.count do
      local key = keys[place]
      local value = rawget(t, key)
      if value or value == false then return key, value, place end
   end
end

local function stepper(order)
   local keys, places, count = order.keys, order.places, order.count
   return function(t, key)
      local place = places[key]
      if not place then
         if key or key == false then return orderedNext(t, key) end
         place = 0
      end
      if place == count then return nil end
      key = keys[place + 1]
      local value = rawget(t, key)
      if value then return key, value end
      key, value = entryFrom(order, t, place + 1)
      if isNil(key) then return nil end
      return key, value
   end
end

--- The keys that can be sorted, in order, and the objects.
local function sortedKeys(t)
   local keys, strings, objects = {}, {}, {}
   local count, stringCount, areNumbersSorted = 0, 0, true
   for key in next, t do
      local kind = rawtype(key)
      if kind == 'string' then
         stringCount = stringCount + 1
         strings[stringCount] = key
      elseif kind == 'number' then
         if count > 0 and key < keys[count] then areNumbersSorted = false end
         count = count + 1
         keys[count] = key
      elseif kind ~= 'boolean' then
         objects[#objects + 1] = key
      end
   end
   if not areNumbersSorted then sort(keys) end
   sort(strings)
   for i = 1, stringCount do
      keys[count + i] = strings[i]
   end
   if not isNil(rawget(t, false)) then keys[#keys + 1] = false end
   if not isNil(rawget(t, true)) then keys[#keys + 1] = true end
   return keys, objects
end

--- `lead`, if it is a key, comes first.
local function newOrder(t, lead)
   local keys, objects = sortedKeys(t)
   local hasObjects = #objects > 0
   for i = 1, #objects do
      keys[#keys + 1] = objects[i]
   end
   local order = { keys = keys, places = {}, count = #keys, hasObjects = hasObjects }
   for place = 2, isNil(lead) and 0 or order.count do
      if rawequal(keys[place], lead) then table.insert(keys, 1, table.remove(keys, place)) end
   end
   for place = 1, order.count do
      order.places[keys[place]] = place
   end
   if hasObjects then -- or an order would keep them alive, and with them perhaps its own table
      setmetatable(keys, WEAK_VALUES)
      setmetatable(order.places, WEAK_KEYS)
   end
   order.step = stepper(order)
   return order
end

-- The shared orders lie in a tree, which has a branch for each key in Lua's own order.
local ORDER, shapes, shapeCount = {}, {}, 0

local function sharedOrder(t)
   local shape = shapes
   for key in next, t do
      shape = shape[key]
      if not shape then return nil end
   end
   return shape[ORDER]
end

local function share(order, t)
   if shapeCount == MOST_SHAPES then
      shapes, shapeCount = {}, 0
   end
   local shape = shapes
   for key in next, t do
      shape[key] = shape[key] or {}
      shape = shape[key]
   end
   shape[ORDER], shapeCount = order, shapeCount + 1
end

-- `next(t)` often only asks whether a table is empty, or takes any one key, and must not search a large table each
-- time. So there it gives the first key that is left in the last order, and notes its place as the order's `head`.
-- That key then stays first, even if a smaller one has been added, unless that one starts a list.

local function mayLead(t, key)
   local listStart = not isNil(rawget(t, 0)) and 0 or not isNil(rawget(t, 1)) and 1
   return not listStart or rawequal(key, listStart)
end

local function covers(order, t)
   local places, head = order.places, order.head or 1
   for key in next, t do
      if (places[key] or 0) < head then return false end
   end
   return true
end

local function orderOf(t)
   local last = orders[t]
   if last and covers(last, t) then return last end
   local order
   if last and last.head then
      local lead = last.keys[last.head]
      order = mayLead(t, lead) and newOrder(t, lead) or newOrder(t)
      order.head = 1
   else
      order = sharedOrder(t)
      if order then return order end
      order = newOrder(t)
      if order.count <= SMALL and not order.hasObjects then
         share(order, t)
         return order
      end
   end
   orders[t] = order
   return order
end

local function firstEntry(t)
   local order = orders[t]
   if order and order.head then
      local key, value, place = entryFrom(order, t, order.head)
      if place and mayLead(t, key) then
         order.head = place
         return key, value
      end
   end
   order = orderOf(t)
   local key, value, place = entryFrom(order, t, order.head or 1)
   if order.head or order.count > SMALL then order.head = place end
   return key, value
end

--- The order in which to go on from a key, which may have been cleared.
local function resumedOrder(t, key)
   local order = orderOf(t)
   if order.places[key] or order.head then return order end
   next(t, key) -- Lua's own error, if it never was a key
   rawset(t, key, true)
   order = orderOf(t)
   rawset(t, key, nil)
   return order
end

function orderedNext(t, key)
   if rawtype(t) ~= 'table' then return next(t, key) end
   local order = walks[t]
   local value
   if isNil(key) then
      if order then walks[t] = nil end
      if isNil(next(t)) then return nil end
      return firstEntry(t)
   end
   if not (order and order.places[key]) then
      order = resumedOrder(t, key)
      walks[t] = order
      if not order.places[key] then key = nil end -- it led, and has been cleared
   end
   key, value = order.step(t, key)
   if not isNil(key) then return key, value end
   walks[t] = nil
   return nil
end

--- Whether Lua's own order is the right one: that of a plain list, or of objects alone.
local function needsNoSorting(t)
   local first = next(t)
   if rawequal(first, 1) then
      local count = 0
      for key in next, t do
         count = count + 1
         if not rawequal(key, count) then return false end
      end
      return true
   end
   if IS_SORTED[rawtype(first)] or orders[t] then return false end
   for key in next, t do
      if IS_SORTED[rawtype(key)] then return false end
   end
   return true
end

--- LuaJIT specialises a loop that is given `next` itself. If that loop later gets another function, its old traces hand
--- on a slot's number where a key is expected, and entries are skipped. So `pairs` never gives `next` itself.
local function unsortedNext(t, key) return next(t, key) end

local function orderedPairs(t)
   if rawtype(t) ~= 'table' then return pairs(t) end
   if isNil(next(t)) then return orderedNext, t, nil end -- some code gets `next` this way
   if needsNoSorting(t) then return unsortedNext, t, nil end
   return orderOf(t).step, t, nil
end

--- The keys that can be sorted, in a list that must not be changed, and the objects.
local function keysOf(t)
   local order = sharedOrder(t)
   if order then return order.keys, {} end
   local keys, objects = sortedKeys(t)
   if #keys <= SMALL and #objects == 0 then share(newOrder(t), t) end
   return keys, objects
end

return { next = orderedNext, pairs = orderedPairs, keys = keysOf }
