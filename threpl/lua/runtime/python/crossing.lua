-- Any Lua value on its way to users' Python code, and back. `bridge/crossing/` is the other half.
--
-- Values travel in a *packet*: a flat list with the number of values, the values, and then the entries
-- of each table that was copied, in the order in which those were first named. Numbers and strings
-- stand for themselves. Anything else is `false`, a tag and a payload.

local call = require 'threpl.call'
local classes = require 'torch.classes'
local host = require 'threpl.host'
local memory = require 'threpl.memory'
local userdata = require 'threpl.userdata'
local types = require 'threpl.types'

local service = call.service('python')

local crossing = {}

local NIL, FALSE, LIST, MAP, KEPT, PYTHON, FUNCTION, NONE = 1, 2, 3, 4, 5, 6, 7, 8

-- Python fetches each packet from here. Passed as an argument, it would be tied to the running coroutine, and a
-- traceback that Python keeps could touch it after that has been collected.
local outgoing = {}
local link = service.connect(host.session, function() return table.remove(outgoing) end)
local peers = setmetatable({}, { __mode = 'k' }) -- of the userdata and functions that stand for Python objects

--- The class of the userdata that stand for Python objects.
local Object = {}
crossing.Object, crossing.link, crossing.peers = Object, link, peers
crossing.None = userdata.new(Object)

-- The values that Python refers to, by number, and how many references it has to each.
local kept, numbers, references, lastNumber = {}, {}, {}, 0

local function keep(value)
   local number = numbers[value]
   if not number then
      lastNumber = lastNumber + 1
      number = lastNumber
      kept[number], numbers[value] = value, number
   end
   references[number] = (references[number] or 0) + 1
   return number
end

local function release(number)
   references[number] = references[number] - 1
   if references[number] == 0 then
      numbers[kept[number]] = nil
      kept[number], references[number] = nil, nil
   end
end

--- Whether Python still refers to a value.
function crossing.isKept(value) return numbers[value] ~= nil end

--- The number of entries of a table, and whether its keys are just 1 to that number.
function crossing.survey(source)
   local count, highest = 0, 0
   for key in next, source do
      count = count + 1
      highest = type(key) == 'number' and key >= 1 and key % 1 == 0 and math.max(highest, key) or math.huge
   end
   return count, highest == count
end

--- Whether a table is only its entries. Penlight's List and Map are, and other objects are not.
local function isData(source)
   local class = debug.getmetatable(source)
   return class == nil or class == package.loaded['pl.List'] or class == package.loaded['pl.Map']
end

--- A packet of values. If `copies` is true, plain tables and tensors' sizes go by value.
function crossing.pack(copies, ...)
   local count, values = select('#', ...), { ... }
   local packet, used = { count }, 1
   local tables, places, lengths = {}, {}, {}

   local function tagged(tag, payload)
      packet[used + 1], packet[used + 2], packet[used + 3] = false, tag, payload or 0
      used = used + 3
   end

   local function addTable(source)
      if not places[source] then
         local length, isList = crossing.survey(source)
         tables[#tables + 1], places[source], lengths[source] = source, #tables + 1, isList and length or -length
      end
      tagged(lengths[source] >= 0 and LIST or MAP, places[source])
   end

   local function add(value, isKey)
      local kind = type(value)
      local isTensor = kind == 'userdata' and types.families[classes.classOf(value)]
      if isTensor == 'Storage' then isTensor = copies end
      if kind == 'number' or kind == 'string' or value == true or isTensor and not isKey then
         used = used + 1
         packet[used] = value
      elseif not value or rawequal(value, crossing.None) or rawequal(value, package.loaded['cjson.null']) then
         tagged(value == false and FALSE or NIL)
      elseif peers[value] then
         tagged(PYTHON, peers[value])
      elseif kind == 'table' and copies and not isKey and isData(value) then
         addTable(value)
      else
         tagged(KEPT, keep(value))
      end
   end

   for i = 1, count do
      add(values[i])
   end
   for _, source in ipairs(tables) do -- grows on the way
      used = used + 1
      packet[used] = math.abs(lengths[source])
      for i = 1, lengths[source] do
         add(rawget(source, i))
      end
      if lengths[source] < 0 then
         for key, value in pairs(source) do
            add(key, true)
            add(value)
         end
      end
   end
   return packet
end

--- Runs an operation of `bridge/crossing/operations.py`.
function crossing.operate(name, ...)
   local packet = crossing.pack(true, ...)
   outgoing[#outgoing + 1] = packet
   return crossing.unpack(service.operate(link, name))
end

-- Nobody knows how much memory a Python object holds, so while new ones arrive, a share of the time goes to collecting.
local WORK_PER_COLLECTION, KILOBYTES_PER_SECOND, clock = 10, 2e5, os.clock
local hasNewObjects, nextCollection = false, 0

local function collectIfDue()
   if not (memory.credit < 0 or hasNewObjects and clock() > nextCollection) then return end
   local start = clock()
   memory.collect()
   -- Much of a long collection may be Python freeing things, which is no reason to wait.
   local cost = math.min(clock() - start, collectgarbage('count') / KILOBYTES_PER_SECOND)
   hasNewObjects, nextCollection = false, clock() + WORK_PER_COLLECTION * cost
end

local function adopt(standIn, peer)
   peers[standIn], hasNewObjects = peer, true
   return standIn
end

local function functionFor(peer)
   return adopt(function(...)
      local packet = crossing.pack(false, ...)
      outgoing[#outgoing + 1] = packet
      return crossing.unpack(service.call(peer))
   end, peer)
end

--- The values in a packet from Python, which also says what Python has let go of.
function crossing.unpack(packet, released)
   local read, tables, isList = 1, {}, {}

   local function take()
      read = read + 1
      if packet[read] ~= false then return packet[read] end
      read = read + 2
      local tag, payload = packet[read - 1], packet[read]
      if tag == LIST or tag == MAP then
         tables[payload], isList[payload] = tables[payload] or {}, tag == LIST
         return tables[payload]
      end
      if tag == KEPT then return kept[payload] end
      if tag == PYTHON then return adopt(userdata.new(Object), payload) end
      if tag == FUNCTION then return functionFor(payload) end
      if tag == NONE then return crossing.None end
      if tag == FALSE then return false end
   end

   local values = {}
   for i = 1, packet[1] do
      values[i] = take()
   end
   for place, target in ipairs(tables) do -- grows on the way
      read = read + 1
      for i = 1, packet[read] do
         local key = i
         if not isList[place] then key = take() end
         target[key] = take()
      end
   end
   if released then
      for _, number in ipairs(released) do
         release(number)
      end
   end
   collectIfDue()
   return unpack(values, 1, packet[1])
end

return crossing
