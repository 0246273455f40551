-- Makes coroutines safe to use with Python, and with runaway recursion.
--
-- lupa takes the top frame of the main thread for its own, and empties it before a call. `resume` leaves
-- its coroutine there, which may then be collected while it runs. A function from `wrap` leaves nothing,
-- so the main thread resumes through one: the relay.

local create, resume, running, wrap = coroutine.create, coroutine.resume, coroutine.running, coroutine.wrap
local yield, throw = coroutine.yield, _G.error

--- LuaJIT has no limit of its own, and a long chain of coroutines overflows C's stack.
local MAX_DEPTH = 5000
local depth, idleRelay = 0, nil

local function serve(...) return serve(yield(resume(...))) end

local function leave(relay, ...)
   depth, idleRelay = depth - 1, relay or idleRelay
   return ...
end

local function safeResume(thread, ...)
   if type(thread) ~= 'thread' then error("bad argument #1 to 'resume' (coroutine expected)") end
   if depth >= MAX_DEPTH then return false, 'stack overflow (coroutines nest too deeply)' end
   depth = depth + 1
   if running() then return leave(nil, resume(thread, ...)) end
   local relay = idleRelay or wrap(serve) -- it is busy if a coroutine called Python, which called back
   idleRelay = nil
   return leave(relay, relay(thread, ...))
end

local function unwrap(ok, ...)
   if ok then return ... end
   throw((...), 2) -- this is reached by a tail call, so level 2 is whoever called the wrapped function
end

local function limitedWrap(f)
   if type(f) ~= 'function' then error("bad argument #1 to 'wrap' (function expected, got " .. type(f) .. ')') end
   local thread = create(f)
   return function(...) return unwrap(safeResume(thread, ...)) end
end

for _, library in ipairs {coroutine, _G.coroutine} do
   library.resume, library.wrap = safeResume, jit and limitedWrap or wrap
end
