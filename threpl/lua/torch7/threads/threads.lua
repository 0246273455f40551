-- A pool of workers.

local Backlog = require 'threads.backlog'

local Threads = { __serialize = 'threads.serialize' }
Threads.__index = Threads

--- Threads.serialization([name]): Sets or gives how later pools pass values. 'threads.sharedserialize' shares tensors.
function Threads.serialization(name)
   if name == nil then return Threads.__serialize end
   if type(name) ~= 'string' then error('expected the name of a module, got ' .. type(name)) end
   Threads.__serialize = name
end

--- threads.Threads(count, [f, ...]): Starts workers, and calls each function in each of them, with its number.
--- Gives the pool, and for each worker a list of what the last function gave.
function Threads.new(count, ...)
   if type(count) ~= 'number' or count < 0 or count > 4096 then
      error('expected a number of threads up to 4096, got ' .. tostring(count))
   end
   Backlog.finishDropped()
   local self, results = setmetatable({ N = math.floor(count), __specific = true, __running = true }, Threads), {}
   self.backlog = Backlog.new(self, count, Threads.__serialize)
   for step = 1, select('#', ...) do
      for id = 1, self.N do
         self:addjob(id, (select(step, ...)), function(...) results[id] = { ... } end, id)
      end
   end
   self:specific(false)
   for id = 1, self.N do
      results[id] = results[id] or {}
   end
   return self, results
end

--- pool:isrunning(): Whether it has not been terminated.
function Threads:isrunning() return self.__running end

local function running(self)
   if type(self) ~= 'table' or not self.backlog then
      error('a method is called with a colon, as in pool:synchronize()')
   end
   return self.__running and self or error('thread system is not running')
end

local function queueOf(self, id)
   if not running(self).__specific then return 0 end
   if type(id) == 'number' and id >= 1 and id <= self.N then return id end
   error('thread index expected: a number from 1 to ' .. self.N)
end

--- pool:specific([flag]): Sets or gives whether `addjob` names its worker first. Setting it waits for all jobs.
function Threads:specific(flag)
   if flag == nil then return running(self).__specific end
   if type(flag) ~= 'boolean' then error('boolean expected') end
   running(self):synchronize()
   self.__specific = flag
end

--- pool:acceptsjob([id]): Whether `addjob` would not have to wait.
function Threads:acceptsjob(id) return running(self).backlog:hasRoom(queueOf(self, id)) end

--- pool:hasjob(): Whether a job's `finish` has yet to be called.
function Threads:hasjob() return running(self).backlog.size > 0 end

function Threads.haserror() return false end -- errors are raised at once

local function add(self, queue, job, finish, ...)
   if type(job) ~= 'function' then error('function callback expected') end
   if finish ~= nil and type(finish) ~= 'function' then error('function (or nil) endcallback expected') end
   if self.N == 0 then error('this pool has no threads') end
   self.backlog:add(queue, job, finish, ...)
end

--- pool:addjob([id], job, [finish], ...): Has a worker call `job(...)`. Later, `finish` gets its results here.
function Threads:addjob(...)
   if running(self).__specific then return add(self, queueOf(self, ...), select(2, ...)) end
   return add(self, 0, ...)
end

--- pool:dojob(): Waits for one job, and calls its `finish`.
function Threads:dojob()
   if not self:hasjob() then error('dojob: there is no job to wait for') end
   self.backlog:takeOne()
end

--- pool:synchronize(): Waits for all jobs, and calls their `finish`.
function Threads:synchronize()
   while self.__running and self:hasjob() do
      self:dojob()
   end
   self.backlog.hasFailed = false
end

--- pool:terminate(): Waits for all jobs, and ends the workers. After an error, it does not wait.
function Threads:terminate()
   if not self.__running then return end
   if not self.backlog.hasFailed then self:synchronize() end
   self.__running = false
   self.backlog:close()
end

local function construct(_, ...) return Threads.new(...) end

return setmetatable({}, { __index = Threads, __newindex = Threads, __call = construct })
