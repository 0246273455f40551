-- class([base]), or class.Name([base]), which also sets that global
-- Penlight's classes. Calling one makes an object and runs its `_init`, where `self:super(...)` runs the base's.

local shared = {} -- what every class has

--- Whether an object's class is or derives from `ancestor`. Without one, gives the class.
function shared.is_a(object, ancestor)
   local class = getmetatable(object)
   if ancestor == nil then return class end
   while type(class) == 'table' and class ~= ancestor do
      class = rawget(class, '_base')
   end
   return class == ancestor
end

function shared.class_of(class, object) return type(class) == 'table' and shared.is_a(object, class) end

function shared.cast(class, object) return setmetatable(object, class) end

local function describe(object)
   local class = getmetatable(object)
   local plain = tostring(setmetatable(object, nil))
   setmetatable(object, class)
   return (rawget(class, '_name') or 'table') .. plain:sub(#'table' + 1)
end

local function withInit(class)
   while class and not rawget(class, '_init') do
      class = rawget(class, '_base')
   end
   return class
end

local function initialise(owner, object, ...)
   local above = withInit(rawget(owner, '_base'))
   rawset(object, 'super', above and function(self, ...) initialise(above, self, ...) end)
   local replacement = rawget(owner, '_init')(object, ...)
   rawset(object, 'super', nil)
   return replacement
end

local function construct(class, ...)
   local create, owner, base = rawget(class, '_create'), withInit(class), rawget(class, '_base')
   local object = setmetatable(create and create(...) or {}, class)
   object = setmetatable(owner and initialise(owner, object, ...) or object, class)
   if base and rawget(base, '_post_init') then base._post_init(object) end
   return object
end

local function define(base, option, class)
   if base ~= nil and type(base) ~= 'table' then error('must derive from a table type, got ' .. type(base)) end
   -- A plain table is the body of the class, not its base.
   local isBody = base and not getmetatable(base)
   if isBody then
      class, base = base, base._base
   end
   class = class or {}
   -- Members are copied, so that metamethods are inherited too.
   for key, member in pairs(base or {}) do
      if class[key] == nil and key ~= '_init' then class[key] = member end
   end
   for key, member in pairs(shared) do
      class[key] = member
   end
   local behaviour = { __call = construct, __index = class._handler }
   function class.catch(first, second)
      behaviour.__index = second or first
      class._handler = behaviour.__index
   end
   class._base, class._class, class.__index, class.__tostring = base, class, class, class.__tostring or describe
   setmetatable(class, behaviour)
   if base and rawget(base, '_class_init') then base._class_init(class, option) end
   return class
end

--- A base class: reading `x` calls `get_x` or gives `_x`, and writing it calls `set_x`.
local properties = define()

function properties._class_init(class)
   function class.__index(object, key)
      if class[key] ~= nil then return class[key] end
      local getter = rawget(class, 'get_' .. tostring(key))
      if getter then return getter(object) end
      return rawget(object, '_' .. tostring(key))
   end
   function class.__newindex(object, key, value)
      local setter = class['set_' .. tostring(key)]
      if setter then return setter(object, value) end
      rawset(object, key, value)
   end
end

local function named(_, name)
   -- Tools probe tables for fields such as `__typename`, which must not look like class makers.
   if type(name) ~= 'string' or name:find('^__') then return nil end
   local environment = getfenv(2)
   return function(...)
      local class = define(...)
      class._name = name
      rawset(environment, name, class)
      return class
   end
end

return setmetatable({ properties = properties }, { __index = named, __call = function(_, ...) return define(...) end })
