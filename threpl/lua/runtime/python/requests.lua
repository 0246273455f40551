-- What users' Python code can ask of Lua: the work behind `LuaObject` and `threpl.Session`.

local torch = require 'torch'
local bindings = require 'python.bindings'
local classes = require 'torch.classes'
local crossing = require 'python.crossing'
local interrupts = require 'threpl.interrupts'
local layers = require 'python.layers'
local loader = require 'threpl.loader'
local printer = require 'torch.printer'
local runs = require 'python.runs'
require 'python.proxies'

local requests = {}
local handlers = { type = torch.type, tostring = tostring }

local RUNNING_CODE = { run = true, eval = true, runFile = true, call = true, callMethod = true, set = true }

local function reviewed(...)
   bindings.review()
   return ...
end

--- Runs the handler that the packet's first value names on the others, and gives a packet of the results.
function requests.answer(copies, ...)
   local function handle(name, ...)
      if RUNNING_CODE[name] then return reviewed(handlers[name](...)) end
      return handlers[name](...)
   end
   return crossing.pack(copies, handle(crossing.unpack(...)))
end

function requests.link() return crossing.link end

--- From now on, `os.exit` calls `leave(status)` and raises an error.
function requests.divertExit(leave)
   function os.exit(status) -- luacheck: ignore 122
      leave(status == false and 1 or tonumber(status) or 0)
      interrupts.hasten() -- a pcall may catch the error
      error('os.exit')
   end
end

local function compiled(chunk, problem) return chunk or error(problem, 0) end

function handlers.run(code, ...) return compiled(loader.loadstring(code, '=<lua>'))(...) end

function handlers.eval(expression, ...)
   local chunk, problem = loader.loadstring('return ' .. expression, '=<lua>')
   if not chunk and loader.parse(expression, '=') then problem = 'eval takes an expression: use run for statements' end
   return compiled(chunk, problem)(...)
end

function handlers.runFile(path, arguments)
   local chunk = compiled(loader.loadfile(path))
   arguments[0], arguments[-1] = path, 'th'
   rawset(_G, 'arg', arguments)
   return chunk(unpack(arguments))
end

function handlers.require(name)
   local module = _G.require(name)
   if module == true and _G[name] ~= nil then return _G[name] end -- an old package only sets a global
   return module
end

--- Calls a function of one of the modules beside this one.
function handlers.ask(module, name, ...) return require('python.' .. module)[name](...) end

function handlers.getGlobal(name) return _G[name] end
function handlers.setGlobal(name, value) _G[name] = value end
function handlers.same(...) return ... end
function handlers.set(object, key, value) object[key] = value end

function handlers.get(object, key)
   local class = classes.classOf(object)
   if type(object) == 'table' or class and class.__index then return object[key] end
end

--- Whether the function `object[key]` comes from the object's class, and so expects the object first.
local function isMethod(object, key)
   if type(object) ~= 'table' then return true end
   local class = getmetatable(object)
   if type(class) ~= 'table' or rawequal(rawget(class, '__constructor'), object) then return false end
   if classes.nameOf(object) then return class[key] ~= nil end
   for _, module in pairs(package.loaded) do
      if rawequal(module, object) then return false end -- it loads its members late
   end
   return rawget(object, key) == nil
end

function handlers.attribute(object, key)
   local value = handlers.get(object, key)
   return value, type(value) == 'function' and isMethod(object, key)
end

--- The names of an object's fields and methods, separated by spaces.
function handlers.names(object)
   local names, seen = {}, {}
   local function visit(holder)
      if type(holder) ~= 'table' or seen[holder] then return end
      seen[holder] = true
      for key in next, holder do
         names[#names + 1] = type(key) == 'string' and key:match('^%a[%w_]*$') or nil
      end
   end
   local current = object
   while current ~= nil and not seen[current] do
      visit(current)
      local class = classes.classOf(current) or {}
      visit(rawget(class, '__deferred'))
      current = rawget(class, '__typename') and class or rawget(class, '__index')
      if type(current) ~= 'table' then break end
   end
   return table.concat(names, ' ')
end

--- How many entries an object has, and whether it is a list; or nil if it is no collection.
function handlers.survey(object)
   if type(object) == 'table' then return crossing.survey(object) end
   if torch.isStorage(object) then return object:size(), true end
   local class = classes.classOf(object)
   if class and rawget(class, '__ipairs') then return #object, true end
   return nil, false
end

--- A table's keys in order, as a list.
handlers.keys = printer.sortedKeys

function handlers.slice(list, first, last)
   local values = {}
   for i = first, last do
      values[i - first + 1] = list[i]
   end
   return unpack(values, 1, last - first + 1)
end

function handlers.show(object)
   if type(object) ~= 'table' or printer.printsItself(object) then return tostring(object) end
   local lines = {}
   printer.table(lines, object, 0, { entries = 20, depth = 2 })
   return table.concat(lines):sub(1, -2)
end

local function mapEach(change, ...) return unpack(layers.mapTensors(change, { ... }), 1, select('#', ...)) end

--- NumPy's doubles meet float models, and Python's users keep results, which a module would overwrite.
local function runPass(pass, module, ...)
   local wanted = layers.typeOf(module)
   local function convert(x) return wanted and layers.isFloating(x) and x:type(wanted) or x end
   return mapEach(function(x) return x:clone() end, pass(module, mapEach(convert, ...)))
end

-- The methods that overwrite what a backward of `threpl.LuaModule` may still need.
local OVERWRITING = {}
for name in ('forward updateOutput backward forget clearState training evaluate'):gmatch('%a+') do
   OVERWRITING[name] = true
end

function handlers.callMethod(object, name, ...)
   if OVERWRITING[name] and layers.isLayer(object) then runs.protect(object) end
   if (name == 'forward' or name == 'backward') and layers.isLayer(object) then
      return runPass(object[name], object, ...)
   end
   return object[name](object, ...)
end

function handlers.call(f, ...)
   local class = classes.classOf(f)
   if type(f) ~= 'function' and not (class and class.__call) then error('attempt to call a ' .. type(f) .. ' value') end
   -- With nngraph, a call on anything but data makes a node.
   if layers.isLayer(f) and torch.isTensor((...)) then
      runs.protect(f)
      return runPass(class.__call, f, ...)
   end
   return f(...)
end

return requests
