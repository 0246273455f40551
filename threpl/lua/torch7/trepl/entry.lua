-- What the command line asks of Lua.

local loader = require 'threpl.loader'
local exiting = require('threpl.call').service('exiting')

local entry = {}

local function run(chunk, problem, ...)
   if not chunk then error(problem, 0) end
   chunk(...)
end

function entry.run_string(code, name)
   local chunk, problem = loader.loadstring(code, '=' .. name)
   require('trepl.sources').only('=' .. name, code)
   run(chunk, problem)
end

function entry.run_file(path, arguments)
   local chunk, problem = loader.loadfile(path)
   arguments[0], arguments[-1] = path or '-', 'th'
   rawset(_G, 'arg', arguments)
   run(chunk, problem, unpack(arguments))
end

--- From now on, `postmortem` can look at an error.
function entry.keep_stacks()
   require 'trepl.frames'
   require('threpl.errors').keepsStack = true
end

function entry.require(name) _G.require(name) end

local hasLost = false

--- Gives whether any write has ever been lost.
function entry.report_losses()
   for _, loss in ipairs(exiting.take_losses()) do
      io.stderr:write('threpl: ', loss, '\n')
      hasLost = true
   end
   return hasLost
end

return entry
