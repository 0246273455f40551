-- Values on their way to another session. They go as torch.save writes them, but for those that are enclosed whole.

local host = require 'threpl.host'
local serialization = require 'torch.serialization'
local sharing = require 'threpl.sharing'

local service = sharing.service('threads')

local messages = {}

local COPIED, SHARED = 'threads.serialize', 'threads.sharedserialize'

local packageNames, known = setmetatable({}, { __mode = 'k' }), {}

--- A job often has a package of threpl's as an upvalue. That goes by name.
local function packageName(value)
   for name, module in pairs(package.loaded) do
      if not known[name] then
         known[name] = true
         if type(module) == 'table' and not name:find('%.') and host.find(name) then packageNames[module] = name end
      end
   end
   return packageNames[value]
end

local function isContainer(value) return package.loaded.tds and require('tds.stores').isContainer(value) end

local function outgoing(item)
   if isContainer(item) then return require('tds.stores').share(item) end
   return packageNames[item] or sharing.familyOf(item) == 'Tensor' and sharing.share(item) or item
end

local function incoming(item, kind, number)
   if type(item) == 'string' then return _G.require(item) end
   if kind == 'Tensor' then return sharing.receive(item, number) end
   return kind and require('tds') and require('tds.stores').receive(item, kind, number) or item
end

--- A message, which can be unpacked once. `kind` is the name of a module such as threads.serialize.
function messages.pack(kind, value)
   if kind ~= COPIED and kind ~= SHARED then return service.message(_G.require(kind).save(value):string()) end
   packageName(value)
   local data, enclosed = serialization.pack(value, function(item)
      if type(item) == 'table' then return packageNames[item] end
      return kind == SHARED and (sharing.familyOf(item) or isContainer(item))
   end)
   local message = service.message(data)
   for _, item in ipairs(enclosed) do
      service.enclose(message, outgoing(item))
   end
   return message
end

function messages.unpack(kind, message)
   local data, enclosed = service.contents(message)
   if kind ~= COPIED and kind ~= SHARED then return _G.require(kind).load(torch.CharStorage():string(data)) end
   for i, item in ipairs(enclosed) do
      enclosed[i] = incoming(unpack(item))
   end
   return serialization.unpack(data, enclosed)
end

return messages
