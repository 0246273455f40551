-- threads.Queue(size, serialization) or threads.Queue(id): A bounded queue of functions between threads.

local messages = require 'threads.messages'
local service = require('threpl.sharing').service('locks')

local Queue, class = require('threads.locks').numbered(
   'Queue',
   service.new_queue,
   function(_, serialization) return serialization == nil end
)

function class:__index(key) return class[key] or service.describe(rawget(self, 'peer'))[key] end

--- queue:addjob(f, ...): Adds a call, and waits if the queue is full.
function class:addjob(...) service.put(self.peer, messages.pack(self.serialize, { n = select('#', ...), ... })) end

--- queue:dojob(): Waits for a call, makes it, and gives its results.
function class:dojob()
   local job = messages.unpack(self.serialize, service.take(self.peer))
   return job[1](unpack(job, 2, job.n))
end

return Queue
