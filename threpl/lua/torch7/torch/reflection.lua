-- Asking about types and identities.

local classes = require 'torch.classes'
local sharing = require 'threpl.sharing'

local nameOf, find = classes.nameOf, classes.find

--- torch.typename(value): The name of a value's Torch class, or nil.
torch.typename = nameOf
--- torch.getmetatable(name): The metatable of the class with this name, or nil.
torch.getmetatable = find

--- The name of a value's Torch class, or else its Lua type.
function torch.type(object) return nameOf(object) or type(object) end

local function classField(field)
   return function(name)
      local class = find(name)
      return class and rawget(class, field)
   end
end
--- torch.factory(name): The function that makes a blank instance of a class, without running __init.
torch.factory = classField('__factory')
--- torch.getconstructortable(name): The constructor of the class with this name, or nil.
torch.getconstructortable = classField('__constructor')

--- The version of an object's class, as written to files.
function torch.version(object)
   local class = classes.classOf(object)
   return class and rawget(class, '__version')
end

--- Makes a table an instance of the named class.
function torch.setmetatable(object, name)
   if type(object) ~= 'table' then error('table expected, got ' .. type(object)) end
   debug.setmetatable(object, find(name) or error('unknown typename ' .. name))
   return object
end

--- Registers an existing metatable as a Torch class.
function torch.metatype(name, class)
   if type(name) ~= 'string' or type(class) ~= 'table' then error('expecting: string table') end
   classes.register(name, class)
end

--- Whether an object's class, or an ancestor, is `spec`: a constructor, a class name or a pattern.
function torch.isTypeOf(object, spec)
   if type(spec) ~= 'string' then
      local class = getmetatable(spec)
      spec = type(class) == 'table' and class.__typename
         or error('type must be provided as [regexp] string, or factory')
   end
   local class = getmetatable(object)
   while type(class) == 'table' do
      local name = rawget(class, '__typename')
      local found = name and name:match(spec)
      -- A spec that matches as plain text must be the whole name.
      if found and (found ~= spec or found == name) then return true end
      class = getmetatable(class)
   end
   return false
end

local function familyTest(pattern)
   local answers = setmetatable({}, {
      __index = function(known, name)
         known[name] = name:find(pattern) ~= nil
         return known[name]
      end,
   })
   return function(object) return answers[nameOf(object) or ''] end
end
--- torch.isTensor(value), x:isTensor(): Whether a value is a tensor of any type.
torch.isTensor = familyTest('torch.*Tensor')
--- torch.isStorage(value): Whether a value is a storage of any type.
torch.isStorage = familyTest('torch.*Storage')

--- A number that identifies an object. That of a tensor or a storage is the same in every thread.
function torch.pointer(object)
   local kind = type(object)
   if kind == 'nil' or kind == 'number' or kind == 'boolean' then
      error('Torch object, table, thread, cdata or function expected, got ' .. kind)
   end
   return kind == 'cdata' and tonumber(require('ffi').cast('intptr_t', object)) or sharing.numberOf(object)
end

--- The tensor or the storage that torch.pointer gave a number for, in any thread. It takes over one `retain`.
function torch.pushudata(pointer, typeName)
   local object
   if type(pointer) == 'cdata' then
      object = require('torch.pointers').find(pointer)
   elseif type(pointer) == 'number' then
      object = sharing.find(pointer)
   else
      error('pushudata: expected a number from torch.pointer, got ' .. torch.type(pointer))
   end
   if not object then error('pushudata: no tensor or storage has this pointer. Call retain() to keep one alive') end
   if nameOf(object) ~= typeName then
      error(string.format('pushudata: the pointer is that of a %s, not a %s', nameOf(object), tostring(typeName)))
   end
   sharing.countReference(object, -1)
   return object
end

--- Whether two values are the same Torch object.
function torch.isequal(a, b)
   if type(a) == 'userdata' and type(b) == 'userdata' then
      return rawequal(a, b) or torch.isStorage(a) and torch.isStorage(b) and torch.pointer(a) == torch.pointer(b)
   end
   return type(a) == 'table' and rawequal(a, b)
end

local environments = setmetatable({}, { __mode = 'k' })

local function checkHolder(holder)
   if type(holder) ~= 'userdata' then error('function or userdata expected, got ' .. type(holder)) end
end

--- Sets the environment table of a function or a userdata.
function torch.setenv(holder, environment)
   if type(environment) ~= 'table' then error('table expected, got ' .. type(environment)) end
   if type(holder) == 'function' then
      debug.setfenv(holder, environment)
   else
      checkHolder(holder)
      environments[holder] = environment
   end
end

--- The environment table of a function or a userdata.
function torch.getenv(holder)
   if type(holder) == 'function' then return debug.getfenv(holder) end
   checkHolder(holder)
   return environments[holder] or {}
end
