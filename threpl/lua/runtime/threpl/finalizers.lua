-- Scripts' finalizers. One that falls due in the middle of an operation waits for the start of a later one.

local errors = require 'threpl.errors'
local underway = require 'threpl.underway'

--- `waiting` is a queue of finalizers, each followed by its object. It has entries from `first` to `last`.
local waiting, first, last = {}, 1, 0
local isRunning, hasEnded = false, false

local finalizers = { areWaiting = false }

local newproxy, metatableOf, setMetatable, setEnvironment =
   newproxy, debug.getmetatable, debug.setmetatable, debug.setfenv

--- Treats an error as the runtime does. Lua 5.1 raises it wherever the program is, and LuaJIT only reports it.
local function report(problem)
   if not jit or errors.isInterrupt(problem) then error(problem, 0) end
   io.stderr:write('ERROR in finalizer: ', tostring(problem), '\n')
end

local function runWaiting()
   while first < last and not isRunning do
      local finalizer, object = waiting[first], waiting[first + 1]
      waiting[first], waiting[first + 1] = nil, nil
      first = first + 2
      isRunning = true
      local ok, problem = pcall(finalizer, object)
      isRunning = false
      if not ok then report(problem) end
   end
   finalizers.areWaiting = first < last
end

--- Runs those that wait, unless the function that calls this has been called from within an operation.
function finalizers.catchUp()
   if not underway.isNested(3) then runWaiting() end
end

--- The objects that are yet to be finalized, each with its place in the order of their making.
local serials, lastSerial = setmetatable({}, { __mode = 'k' }), 0
local cdataFinalizers = setmetatable({}, { __mode = 'k' })

local guards = setmetatable({}, { __mode = 'kv' }) -- by finalizer
local originals = setmetatable({}, { __mode = 'kv' }) -- by guard

--- A finalizer that calls this one when it is safe to. Anything but a function comes back as it is.
function finalizers.guard(finalizer)
   if type(finalizer) ~= 'function' or originals[finalizer] then return finalizer end
   local guard = guards[finalizer]
      or function(object)
         if object ~= nil then serials[object] = nil end
         if not hasEnded and underway.isInterrupted() then
            waiting[last + 1], waiting[last + 2] = finalizer, object
            last = last + 2
            finalizers.areWaiting = true
         else
            runWaiting()
            finalizer(object)
         end
      end
   guards[finalizer], originals[guard] = guard, finalizer
   return guard
end

local function guardIn(metatable)
   if type(metatable) == 'table' then rawset(metatable, '__gc', finalizers.guard(rawget(metatable, '__gc'))) end
end

local function enrol(object)
   lastSerial = lastSerial + 1
   serials[object] = lastSerial
end

-- A script may set `__gc` at any time, and nothing sees it do so. So each proxy has a *herald*, which dies with it.
-- The newer of two userdata is finalized first, and so the herald puts the guard in just before it is needed.
local Herald = {}

function Herald.__gc(herald) guardIn(metatableOf(debug.getfenv(herald).proxy)) end

function _G.newproxy(...)
   if finalizers.areWaiting then finalizers.catchUp() end
   local proxy = newproxy(...)
   local herald = newproxy(false)
   local bond = { proxy = proxy, herald = herald }
   setEnvironment(proxy, bond)
   setEnvironment(herald, bond)
   setMetatable(herald, Herald)
   enrol(proxy)
   return proxy
end

local ffi = jit and require 'ffi'
local setFinalizer = ffi and ffi.gc

if ffi then
   local metatype = ffi.metatype

   function ffi.gc(object, finalizer)
      if finalizers.areWaiting then finalizers.catchUp() end
      setFinalizer(object, finalizers.guard(finalizer))
      cdataFinalizers[object] = type(finalizer) == 'function' and finalizer or nil
      if cdataFinalizers[object] then enrol(object) end
      return object
   end

   function ffi.metatype(cType, metatable)
      guardIn(metatable)
      return (metatype(cType, metatable))
   end
end

local function finalizerOf(object)
   local finalizer = cdataFinalizers[object] or rawget(metatableOf(object) or {}, '__gc')
   return originals[finalizer] or finalizer
end

local function runWaitingQuietly()
   while finalizers.areWaiting and not isRunning do
      pcall(runWaiting)
   end
end

--- For just before Lua closes, when no operation will start again.
function finalizers.stopWaiting()
   hasEnded = true
   runWaitingQuietly()
end

--- For the end of a session, runs all that are left: as Lua does, the newest first, and heedless of errors.
function finalizers.runAll()
   runWaitingQuietly()
   local objects = {}
   for object in next, serials do
      if finalizerOf(object) then objects[#objects + 1] = object end
   end
   table.sort(objects, function(a, b) return serials[a] > serials[b] end)
   for _, object in ipairs(objects) do
      pcall(finalizerOf(object), object)
   end
   for _, object in ipairs(objects) do -- or Lua would run them again
      serials[object] = nil
      if type(object) == 'cdata' then
         setFinalizer(object, nil)
      else
         setMetatable(object, nil)
      end
   end
end

return finalizers
