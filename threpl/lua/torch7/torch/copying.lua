-- Deep copies that give what saving and loading would, but make no bytes in between.

local classes = require 'torch.classes'
local marshalling = require 'torch.marshalling'
local types = require 'threpl.types'

local copying = {}

local PLAIN, DEEPEST = { number = true, string = true, boolean = true }, 150

--- A copy of `root`; or nil, if something in it has to be saved and loaded: a function, or an object that writes
--- itself. `fieldsOf(object)` may stand in for a class's own methods, and gives the fields to copy or nil.
function copying.deep(root, fieldsOf)
   local copies, storages = {}, {}

   local function storageLike(storage)
      local key = torch.pointer(storage)
      storages[key] = storages[key] or storage.new(storage:size()):copy(storage)
      return storages[key]
   end

   local function copyHandle(x, family)
      if family == 'Storage' then return storageLike(x) end
      if not x:storage() then return x.new() end
      return x.new(storageLike(x:storage()), x:storageOffset(), x:size(), x:stride())
   end

   local function copy(value, depth)
      if PLAIN[type(value)] then return value end
      if copies[value] then return copies[value] end
      local class, name = classes.classOf(value), classes.nameOf(value)
      if type(value) == 'userdata' and types.families[class] then
         copies[value] = copyHandle(value, types.families[class])
         return copies[value]
      end
      if type(value) ~= 'table' or depth > DEEPEST or rawequal(value, torch) then return nil end
      local factory, fields = name and rawget(class, '__factory') and torch.factory(name), value
      if factory and (marshalling.method(class, 'write') or marshalling.method(class, 'read')) then
         fields = fieldsOf(value)
         if not fields then return nil end
      end
      local result = factory and factory() or {}
      copies[value] = result
      for key, field in next, fields do
         key, field = copy(key, depth + 1), copy(field, depth + 1)
         if type(key) == 'nil' or type(field) == 'nil' then return nil end
         result[key] = field
      end
      return result
   end

   return copy(root, 0)
end

return copying
