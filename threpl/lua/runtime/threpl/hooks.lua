-- Scripts' debug hooks, which do not see inside operations, as in Torch7 they do not see inside C.

local underway = require 'threpl.underway'

local sethook, gethook = debug.sethook, debug.gethook

--- `set` is `debug.sethook`. On Lua 5.1 the operations are Python's, and a guard would show as a frame.
local hooks = { set = sethook }
if not jit then return hooks end

local latest = {} -- LuaJIT has one hook for all threads

local function guarded(hook, mask, count)
   local isOwed = false
   local function guard(event, line)
      local mustWait = underway.isInterrupted()
      -- A count that ends inside an operation is owed to the first instruction after it, or a loop might always miss.
      if event == 'count' and mustWait ~= isOwed then
         isOwed = mustWait
         sethook(guard, mask, isOwed and 1 or count)
      end
      if mustWait then return end
      return hook(event, line) -- a tail call, so that the running code is at level 2
   end
   latest = { guard = guard, hook = hook, count = count or 0 }
   return guard, mask, count
end

function hooks.set(first, ...)
   if type(first) == 'function' then return sethook(guarded(first, ...)) end
   if type(first) == 'thread' and type((...)) == 'function' then return sethook(first, guarded(...)) end
   return sethook(first, ...)
end

_G.debug.sethook = hooks.set -- luacheck: ignore 122

function _G.debug.gethook(...) -- luacheck: ignore 122
   local hook, mask, count = gethook(...)
   if hook and hook == latest.guard then return latest.hook, mask, latest.count end
   return hook, mask, count
end

return hooks
