-- Makes running Lua stop for Ctrl-C, by an error from a debug hook. `bridge/interrupts.py` is the other half.
--
-- On LuaJIT the hook is off until Python turns it on (`bridge/preemption.py`). Otherwise it looks every so often.

local errors = require 'threpl.errors'
local hooks = require 'threpl.hooks'
local host = require 'threpl.host'
local polling = require('threpl.call').service('polling')

local interrupts = {}

local INSTRUCTIONS = 10000
local CORE = { boot = true, threpl = true, python = true, torch = true, trepl = true }
local sethook, getinfo = debug.sethook, debug.getinfo
local isRaised, loopMode

--- Whether code keeps Lua and Python in step, and must not be cut short. The walks over elements only call users' code.
local function isCore(source)
   local folder = source:match('^=%[threpl%]/(%w+)')
   return CORE[folder] and not source:find('/walks%.lua$')
end

--- Stops here if Ctrl-C has been pressed.
function interrupts.poll()
   if isRaised and isRaised(true) then errors.raise(host.interruption) end
end

local function preempted()
   if isRaised(false) and not isCore(getinfo(2, 'S').source) then interrupts.poll() end
end

local eager = false
local function periodic()
   local raised = isRaised(false)
   -- Once raised, look at every instruction, or each stop might land inside the same pcall.
   if raised or eager then sethook(periodic, '', raised and 1 or INSTRUCTIONS) end
   eager = raised or eager and coroutine.running() ~= nil
   if raised and not isCore(getinfo(2, 'S').source) then interrupts.poll() end
end

--- Lua 5.1 has a hook for each coroutine.
local function hookCoroutines()
   for _, name in ipairs { 'create', 'wrap' } do
      local make = _G.coroutine[name]
      _G.coroutine[name] = function(f) -- luacheck: ignore 122
         return make(type(f) ~= 'function' and f or function(...)
            sethook(periodic, '', INSTRUCTIONS)
            return f(...)
         end)
      end
   end
end

local function install()
   isRaised = polling.checker()
   local restore = function() sethook(periodic, '', INSTRUCTIONS) end
   if jit and polling.can_preempt() then
      interrupts.state = coroutine.create(install) -- any state reaches the hook, but Python needs one that lasts
      restore = function()
         sethook(preempted, '', 2 ^ 30)
         polling.attach(string.format('%p', interrupts.state))
      end
   elseif jit then -- the profiler's timer is what leaves a compiled loop
      require('jit.profile').start('li50', function()
         if isRaised(false) then sethook(periodic, '', 1) end
      end)
   else
      hookCoroutines()
   end
   restore()
   -- There is one place for a hook, so a script's own must look too.
   function _G.debug.sethook(...) -- luacheck: ignore 122
      local hook, mask, count = ...
      if type(hook) == 'thread' then return hooks.set(...) end
      if not hook then return restore() end
      -- On Lua 5.1 a wrapper shows as a frame, and a hook of lines or calls looks for the running code at level 2.
      if not jit and (count or 0) == 0 then return sethook(...) end
      return hooks.set(function(...) -- a tail call, or the hook would first see the end of this function
         if isRaised(false, true) and not isCore(getinfo(2, 'S').source) then interrupts.poll() end
         return hook(...)
      end, mask, count)
   end
end

--- Once a stop has been requested: stops at the next instruction of user code.
function interrupts.hasten()
   if interrupts.state then
      polling.hasten()
   else
      sethook(periodic, '', 1)
   end
end

--- From now on, Lua can be stopped. So can a compiled loop: any, or if `isLight`, one that calls a function.
function interrupts.enable(isLight)
   if not isRaised then install() end
   local mode = isLight and loopMode or isLight and 'f' or 'l'
   if mode ~= loopMode then polling.watch_loops(mode) end
   loopMode = mode
end

--- For a script: until its source can catch an error, Ctrl-C just ends the process, and costs nothing meanwhile.
function interrupts.enableOnceCaught()
   local watchers = require('threpl.loader').watchers
   function watchers.interrupts(text)
      if text:gsub('pcall[%s(]*require', ''):find('pcall') or text:find('resume') or text:find('trycatch') then
         watchers.interrupts = nil
         interrupts.enable(true)
      end
   end
end

--- Calls `look([thread])` about every millisecond, or more often. Gives the function that ends this.
function interrupts.sample(look)
   if not jit then -- a return ends each long call into Python
      _G.debug.sethook(function() look() end, 'r', 1000)
      return function() _G.debug.sethook() end
   end
   local profiler = require 'jit.profile'
   profiler.start('li1', function(thread) pcall(look, thread) end) -- an error here would end the process
   local ticker = polling.start_ticker()
   return function()
      polling.stop_ticker(ticker)
      profiler.stop()
      if loopMode then polling.watch_loops(loopMode) end
   end
end

-- Ctrl-C makes a read from the terminal give up, which must not pass for the end of the input.
local function checked(first, ...)
   if first == nil then interrupts.poll() end
   return first, ...
end

local methods = getmetatable(io.stdin).__index
local readDefault, read, stdin = io.read, methods.read, io.stdin
interrupts.readQuietly = read

function io.read(...) return checked(readDefault(...)) end -- luacheck: ignore 122

function methods.read(file, ...)
   if file == stdin then return checked(read(file, ...)) end
   return read(file, ...)
end

return interrupts
