-- Telling from the stack whether an operation is under way, so that the operations themselves need keep no count.
--
-- They cannot be re-entered: there is one draft of a handle, one set of scratch tensors and buffers, and they hold
-- addresses. So `finalizers.lua` and `hooks.lua` keep out the code that Lua would run in the middle of them.

local quirks = require 'threpl.quirks'

local underway = {}

local getinfo = debug.getinfo
local BUNDLED, RUNTIME, TORCH = '^=%[threpl%]/', '^=%[threpl%]/threpl/', '^=%[threpl%]/torch/'
local SHORTCUT, CALLER = '^=%[threpl%]/threpl/fast/', '=[threpl]/threpl/caller'

--- The source of the first Lua function from a level outward, and the level after it; or nil. The stack is that of a
--- thread, or else the caller's.
local function nextSource(level, thread)
   while true do
      local frame
      if thread then
         frame = getinfo(thread, level, 'S')
      else
         frame = getinfo(level + 1, 'S')
      end
      if not frame then return nil end
      level = level + 1
      if frame.what == 'Lua' or frame.what == 'main' then return frame.source, level end
   end
end

--- For a finalizer or a hook: whether what it has cut into may be an operation. With no Lua running, Python may be.
function underway.isInterrupted()
   local source = nextSource(3)
   if not source and jit and quirks.stoppedThread() then source = nextSource(0, quirks.stoppedThread()) end
   return not source or source:find(RUNTIME) ~= nil or source:find(TORCH) ~= nil
end

--- For where an operation starts: whether another has started it. `level` is that of the first frame to look at.
function underway.isNested(level)
   local source
   level = level + 1
   repeat
      source, level = nextSource(level)
      if source and (source == CALLER or source:find(SHORTCUT)) then return true end
   until not (source and source:find(BUNDLED))
   return false
end

return underway
