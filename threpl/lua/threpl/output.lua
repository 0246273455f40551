-- The one place where output can be diverted. Without a sink, it goes to C's own streams.

local output = {}

local stdout, stderr, current = io.stdout, io.stderr, io.output
local methods = getmetatable(stdout).__index
local write, flush = methods.write, methods.flush
local sinks = {}
local watcher

local function divert(sink, file, ...)
   local parts = {...}
   for i = 1, select('#', ...) do
      local kind = type(parts[i])
      if kind ~= 'string' and kind ~= 'number' then
         error(string.format("bad argument #%d to 'write' (string expected, got %s)", i, kind))
      end
   end
   sink(table.concat(parts))
   return file
end

function methods.write(file, ...)
   if watcher and (file == stdout or file == stderr) then watcher() end
   if sinks[file] then return divert(sinks[file], file, ...) end
   return write(file, ...)
end

function io.write(...) -- luacheck: ignore 122
   return methods.write(current(), ...)
end

--- Calls `f` before each write and flush, so that pictures can keep their place among the text.
function output.watch(f)
   watcher = f
end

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
   local parts = {...}
   for i = 1, select('#', ...) do parts[i] = _G.tostring(parts[i]) end
   stdout:write(table.concat(parts, '\t'), '\n')
end

return output
