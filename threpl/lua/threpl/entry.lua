-- What the command line asks of Lua.

local loader = require 'threpl.loader'

local entry = {}

local function run(chunk, problem, ...)
   if not chunk then error(problem, 0) end
   chunk(...)
end

function entry.run_string(code, name)
   local chunk, problem = loader.loadstring(code, '=' .. name)
   run(chunk, problem)
end

function entry.run_file(path, arguments)
   local chunk, problem = loader.loadfile(path)
   arguments[0], arguments[-1] = path or '-', 'th'
   rawset(_G, 'arg', arguments)
   run(chunk, problem, unpack(arguments))
end

function entry.require(name)
   _G.require(name)
end

return entry
