-- A change of geometry crosses at each way that threads have of meeting, in both directions, inside one job.
local threads, tds = require 'threads', require 'tds'
threads.Threads.serialization('threads.sharedserialize')
local pool = threads.Threads(1, function() require 'tds' end)

local mutex, condition, queue = threads.Mutex(), threads.Condition(), require('threads.queue')(1, 'threads.sharedserialize')
local mutexId, conditionId, queueId = mutex:id(), condition:id(), queue:id()
local turn, counter, hash, vec = torch.zeros(1), tds.AtomicCounter(), tds.Hash(), tds.Vec()
local ways = {
   { 'mutex',
      function(n) local m = require('threads').Mutex(mutexId) m:lock() turn[1] = n m:unlock() end,
      function(n) local m = require('threads').Mutex(mutexId) repeat m:lock() local now = turn[1] m:unlock() until now == n end },
   { 'condition',
      function(n)
         local m = require('threads').Mutex(mutexId)
         m:lock() turn[1] = -n require('threads').Condition(conditionId):signal() m:unlock()
      end,
      function(n)
         local m = require('threads').Mutex(mutexId)
         m:lock()
         while turn[1] ~= -n do require('threads').Condition(conditionId):wait(m) end
         m:unlock()
      end },
   { 'counter', function() counter:inc() end, function(n) repeat until counter:get() == n end },
   { 'hash', function(n) hash.turn = n end, function(n) repeat until hash.turn == n end },
   { 'vec', function(n) vec[n] = n end, function(n) repeat until #vec == n end },
}
for _, way in ipairs(ways) do
   local name, tell, await = way[1], way[2], way[3]
   local x = torch.ones(2)
   local early = x:narrow(1, 1, 2)
   pool:addjob(function()
      await(1)
      local sum = x:sum()
      x:set(torch.range(1, 6):view(2, 3):t())
      early[1] = 7
      tell(2)
      return sum
   end, function(sum) print(name, sum) end)
   x:resize(5000):fill(2)
   tell(1)
   await(2)
   print(name, x:size(1), x:stride(1), x[3][2], early[1], early:storage():size())
   pool:synchronize()
end

local y = torch.Tensor()
pool:addjob(function()
   require('threads.queue')(queueId):addjob(function() end)
   y:resize(3):fill(4)
   require('threads.queue')(queueId):addjob(function() end)
end)
queue:dojob()
queue:dojob()
print('queue', y:sum())
pool:terminate()
