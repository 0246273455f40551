-- The `sys` package: clocks, shell commands and colours.

local call = require 'threpl.call'
local expect = require 'threpl.expect'
local extensions = require 'sys.extensions'
local output = require 'threpl.output'
local paths = require 'paths'
local machine = call.service('machine')

local SYSTEMS = { Linux = 'linux', Darwin = 'macos', Windows = 'windows' }

local sys = {}
rawset(_G, 'sys', sys)

local started

local function trimmed(text) return text:match('^.*%S', text:find('%S') or #text + 1) or '' end

--- Terminal colour codes by name: `red`, bold `Red`, background `_red`, and `none`.
sys.COLORS = require 'sys.colors'

--- The same as `paths.dirname`.
function sys.dirname(path) return paths.dirname(path) end

--- The same as `paths.concat`.
function sys.concat(...) return paths.concat(...) end

--- The same as `string.split`.
function sys.split(text, pattern) return extensions.string.split(text, pattern) end

--- Seconds since 1970, with their fraction.
function sys.clock() return machine.now() end

--- Starts the stopwatch that `sys.toc` reads.
function sys.tic() started = machine.now() end

--- Seconds since `sys.tic`, which are also printed if `verbose`.
function sys.toc(verbose)
   local elapsed = machine.now() - (started or error('sys.toc: call sys.tic() first'))
   if verbose then print(elapsed) end
   return elapsed
end

local function sleep(seconds) require('threpl.sharing').during(machine.sleep, seconds) end

--- Waits for a number of seconds.
function sys.sleep(seconds) sleep(seconds) end

--- Waits for a number of microseconds.
function sys.usleep(microseconds) sleep(expect.number(microseconds or 1, 1, 'usleep') / 1e6) end

--- Whether a number is NaN.
function sys.isNaN(number) return number ~= number end

--- Runs a shell command, and gives what it wrote to stdout and stderr, trimmed.
function sys.execute(command)
   output.flush()
   return machine.execute(expect.string(command, 1, 'execute') .. ' 2>&1')
end

--- Like `sys.execute`, but through a file, of which it reads `format` (all, by default).
function sys.fexecute(command, format)
   command = expect.string(command, 1, 'fexecute')
   local name = os.tmpname()
   output.flush()
   os.execute(string.format('%s >"%s" 2>&1', command, name))
   local file, problem = io.open(name)
   os.remove(name)
   local text = (file or error(problem)):read(format or '*a')
   file:close()
   return type(text) == 'string' and trimmed(text) or text
end

--- What `ls` prints for a folder or a wildcard.
function sys.ls(what) return machine.ls('', what) end

--- What `ls -l` prints.
function sys.ll(what) return machine.ls('-l', what) end

--- What `ls -a` prints.
function sys.la(what) return machine.ls('-a', what) end

--- What `ls -la` prints.
function sys.lla(what) return machine.ls('-la', what) end

--- 'linux', 'macos', 'windows' or '?'. `sys.OS` holds the same.
function sys.uname() return SYSTEMS[machine.uname()] or '?' end

--- The folder and the name of the calling file.
function sys.fpath()
   local file = paths.thisfile()
   if not file then return paths.cwd() end
   return paths.dirname(file), paths.basename(file)
end

-- These would cost every start-up a Python import.
local lateFields = { OS = sys.uname, prefix = machine.prefix }

return setmetatable(sys, {
   __deferred = lateFields,
   __index = function(_, name) return lateFields[name] and lateFields[name]() end,
})
