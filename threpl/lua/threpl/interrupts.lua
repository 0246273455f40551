-- Makes running Lua stop for Ctrl-C. `bridge/interrupts.py` is the other half.

local errors = require 'threpl.errors'
local host = require 'threpl.host'
local loader = require 'threpl.loader'
local polling = require('threpl.call').service('polling')

local interrupts = {}

local compile = loadstring
local enabled = false

local function stop() error('interrupted!', 0) end

-- Compiled loops never call debug hooks, so the source itself must poll. The poll is an upvalue,
-- which makes it free of the environment, and lets torch.save leave it out.
local function pollInSource()
   local ffi = require 'ffi'
   -- A plain load, even a volatile one, would be hoisted out of the loop. A C call is not.
   ffi.cdef 'int threpl_flag_length(const char*) asm("strlen");'
   local length, flag = ffi.C.threpl_flag_length, ffi.cast('const char*', polling.flag_address())
   local function poll() if length(flag) ~= 0 then stop() end end
   require('torch.closures').poll = poll

   function loader.compile(text, name)
      local plain, problem = compile(text, name)
      if not plain then return nil, problem end
      local source = 'local __threpl_poll = ... return function(...) ' .. polling.with_polls(text) .. '\nend'
      local maker = compile(source, name)
      if not maker then return plain end -- a function was already at Lua's limit of upvalues
      local chunk = maker(poll)
      errors.mainChunks[chunk] = true
      return chunk
   end
   host.compilePackage = loader.compile
end

local function pollInHook()
   local isRaised, sethook, create, wrap = polling.checker(), debug.sethook, coroutine.create, coroutine.wrap
   local INSTRUCTIONS, eager = 1000, false
   local function hook()
      local raised = isRaised()
      -- Once raised, stop at every instruction, or each stop might land inside the same pcall.
      if raised or eager then sethook(hook, '', raised and 1 or INSTRUCTIONS) end
      eager = raised or eager and coroutine.running() ~= nil
      if raised and not host.isCore(debug.getinfo(2, 'S').source) then stop() end
   end
   sethook(hook, '', INSTRUCTIONS)
   local function hooked(f)
      if type(f) ~= 'function' then return f end
      return function(...)
         sethook(hook, '', INSTRUCTIONS)
         return f(...)
      end
   end
   _G.coroutine.create = function(f) return create(hooked(f)) end -- luacheck: ignore 122
   _G.coroutine.wrap = function(f) return wrap(hooked(f)) end -- luacheck: ignore 122
end

--- Once a stop has been requested: stops at the next instruction of user code, and not only at the next poll.
function interrupts.hasten()
   if not jit then return debug.sethook((debug.gethook()), '', 1) end
   local isRaised = polling.checker()
   debug.sethook(function()
      if not isRaised() then return debug.sethook() end
      if not host.isCore(debug.getinfo(2, 'S').source) then stop() end
   end, '', 1)
end

--- From now on, code that is loaded can be stopped.
function interrupts.enable()
   if enabled then return end
   enabled = true
   if jit then pollInSource() else pollInHook() end
end

return interrupts
