-- Workers that run side by side, each with a Lua of its own.

local locks = require 'threads.locks'
local Threads = require 'threads.threads'

local threads = {
   Threads = Threads,
   Thread = locks.Thread,
   Mutex = locks.Mutex,
   Condition = locks.Condition,
   Queue = require 'threads.queue',
   safe = require 'threads.safe',
}

-- Older scripts use the package itself as `Threads`.
return setmetatable(threads, getmetatable(Threads))
