-- The one place where output can be diverted. Without a sink, it goes to C's own streams.

local output = {}

local stdout, stderr, current = io.stdout, io.stderr, io.output
local methods = getmetatable(stdout).__index
local write, flush = methods.write, methods.flush
local sinks = {}
local watcher

local function check(position, value)
   local kind = type(value)
   if kind == 'string' or kind == 'number' then return end
   error(string.format("bad argument #%d to 'write' (string expected, got %s)", position, kind))
end

--- Gives the file, as in Lua 5.2.
function methods.write(file, ...)
   if io.type(file) ~= 'file' then return write(file, ...) end
   for i = 1, select('#', ...) do
      check(i, (select(i, ...)))
   end
   if watcher and (file == stdout or file == stderr) then watcher() end
   if sinks[file] then
      sinks[file](table.concat { ... })
      return file
   end
   local ok, problem, number = write(file, ...)
   if ok then return file end
   return nil, problem, number
end

function io.write(...) -- luacheck: ignore 122
   return methods.write(current(), ...)
end

--- Calls `f` before each write and flush, so that pictures can keep their place among the text.
function output.watch(f) watcher = f end

function output.flush()
   if watcher then watcher() end
   flush(stdout)
   flush(stderr)
end

function output.redirect(out, err)
   output.flush()
   sinks[stdout], sinks[stderr] = out, err
end

--- Lua's plain `print`, through the sink.
function output.print(...)
   local parts = { ... }
   for i = 1, select('#', ...) do
      parts[i] = _G.tostring(parts[i])
   end
   stdout:write(table.concat(parts, '\t'), '\n')
end

return output
