-- Values on their way to another session. They go as torch.save writes them, but for those that are enclosed whole.

local host = require 'threpl.host'
local serialization = require 'torch.serialization'
local service = require('threpl.call').service('threads')
local types = require 'threpl.types'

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

--- The message, and the list of what it encloses. `kind` is the name of a module such as threads.serialize.
function messages.pack(kind, value)
   if kind ~= COPIED and kind ~= SHARED then return service.message(_G.require(kind).save(value):string()), {} end
   packageName(value)
   local data, enclosed = serialization.pack(value, function(item)
      if type(item) == 'table' then return packageNames[item] end
      return kind == SHARED and (types.families[getmetatable(item) or false] or isContainer(item))
   end)
   local message = service.message(data)
   for _, item in ipairs(enclosed) do
      service.enclose(message, packageNames[item] or isContainer(item) and require('tds.stores').share(item) or item)
   end
   return message, enclosed
end

--- The value, and the list of what the message encloses.
function messages.unpack(kind, message)
   local data, enclosed = service.contents(message)
   if kind ~= COPIED and kind ~= SHARED then return _G.require(kind).load(torch.CharStorage():string(data)), {} end
   for i, item in ipairs(enclosed) do
      if type(item) == 'string' then
         enclosed[i] = _G.require(item)
      elseif not torch.typename(item) then
         enclosed[i] = require('tds') and require('tds.stores').onStore(item)
      end
   end
   return serialization.unpack(data, enclosed), enclosed
end

return messages
