-- Plain threads, mutexes and conditions. Another thread finds a mutex or a condition by its id.

local sharing = require 'threpl.sharing'

local service, workers = sharing.service('locks'), sharing.service('threads')

local locks = {}

--- A class of things that Python numbers. Its constructor takes an id, or else gives its arguments to `create`.
function locks.numbered(kind, create, isId)
   local class = { __typename = 'threads.' .. kind }
   class.__index = class
   function class:id() return self.number end
   function class:retain() service.retain(self.number, kind) end
   function class:free() service.release(self.number) end
   function class:__tostring() return string.format('threads.%s <%x>', kind, self.number) end
   function class.new(...)
      if isId(...) then return setmetatable({ number = ..., peer = service.retain(..., kind) }, class) end
      local peer = create(...)
      return setmetatable({ number = service.register(peer), peer = peer }, class)
   end
   local function construct(_, ...) return class.new(...) end
   return setmetatable({}, { __index = class, __newindex = class, __call = construct }), class
end

local function isGiven(id) return id ~= nil end

--- threads.Mutex([id]): A lock, with `lock`, `unlock`, `id` and `free`.
locks.Mutex = locks.numbered('Mutex', service.new_mutex, isGiven)
function locks.Mutex:lock() service.lock(self.peer) end
function locks.Mutex:unlock() service.unlock(self.peer) end

--- threads.Condition([id]): A condition variable, with `wait(mutex)`, `signal`, `id` and `free`.
locks.Condition = locks.numbered('Condition', service.new_condition, isGiven)
function locks.Condition:signal() service.signal(self.peer) end

function locks.Condition:wait(mutex)
   if type(mutex) ~= 'table' or not mutex.unlock then error('wait: expected a threads.Mutex, got ' .. type(mutex)) end
   service.wait(self.peer, mutex.peer)
end

--- threads.Thread(code): Runs Lua source in a new thread. `free` waits for it, and raises its error if it had one.
locks.Thread = locks.numbered('Thread', workers.start, function() return false end)

function locks.Thread:free()
   local problem = workers.join(self.peer)
   service.release(self.number)
   if problem then error('[thread] ' .. problem) end
end

return locks
