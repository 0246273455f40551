-- Clocks, threads and package paths.

local host = require 'threpl.host'
local loader = require 'threpl.loader'
local machine = require('threpl.call').service('machine')

--- torch.getnumcores(): The number of processor cores that this process may use.
torch.getnumcores = machine.cores
--- torch.getnumthreads(): The most threads that one operation uses.
torch.getnumthreads = machine.thread_count
--- torch.setnumthreads(count): Limits the threads that one operation uses.
torch.setnumthreads = machine.setnumthreads
--- torch.tic(): The time in seconds, for torch.toc.
torch.tic = machine.now

--- The seconds since a call of torch.tic.
function torch.toc(start)
   return machine.now() - (tonumber(start) or error('toc: expected the number that torch.tic gave'))
end

--- Whether io.stdin, io.stdout or io.stderr is a terminal.
function torch.isatty(file)
   if not io.type(file) then error('isatty: expected a file, got ' .. type(file)) end
   local descriptor = file == io.stdin and 0 or file == io.stdout and 1 or file == io.stderr and 2
   return descriptor and machine.is_terminal(descriptor)
end

--- Tensor memory is always tracked. The flag is kept because scripts read it back.
function torch.setheaptracking(enabled) torch._heaptracking = enabled end
torch.setheaptracking(true)

--- torch.updateerrorhandlers(), torch.updatethreadlocals(): Does nothing: a session has no C state to refresh.
function torch.updateerrorhandlers() end
torch.updatethreadlocals = torch.updateerrorhandlers

--- The folder that holds a package, or that holds threpl's own.
function torch.packageLuaPath(name)
   if name == nil then return host.folders.torch end
   local path = loader.search(name, (host.folders[name] or host.folders.torch) .. '/?/init.lua;' .. package.path)
   return path and path:match('^(.*)/')
end

--- Runs a file from the folder of a package.
function torch.include(packageName, file)
   local folder = torch.packageLuaPath(packageName) or error("module '" .. packageName .. "' not found")
   dofile(folder .. '/' .. file)
end
