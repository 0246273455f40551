local Mutex = require('threads.locks').Mutex

local function finish(mutex, ok, ...)
   mutex:unlock()
   mutex:free()
   if not ok then error(..., 0) end
   return ...
end

-- Compiled as a script's own code would be, since it travels to workers as bytecode.
local GUARDED = [[
   local f, id = ...
   return function(...) return require('threads.safe').call(f, id, ...) end]]

--- threads.safe(f, [mutex]): A function that only one thread at a time can be inside.
local function safe(_, f, mutex)
   if type(f) ~= 'function' or mutex ~= nil and not (type(mutex) == 'table' and mutex.unlock) then
      error('function, [mutex] expected')
   end
   return setfenv(loadstring(GUARDED, '=threads.safe'), _G)(f, (mutex or Mutex()):id())
end

return setmetatable({
   call = function(f, id, ...)
      local mutex = Mutex(id)
      mutex:lock()
      return finish(mutex, pcall(f, ...))
   end,
}, { __call = safe })
