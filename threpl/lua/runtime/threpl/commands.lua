-- `os.execute`, and `close` on a pipe, with the results that they have in Lua 5.2.

local call = require 'threpl.call'
local interrupts = require 'threpl.interrupts'
local output = require 'threpl.output'

local IS_WINDOWS, CTRL_C = package.config:sub(1, 1) == '\\', 2
local methods = getmetatable(io.stdout).__index
local execute, open, close, currentOutput = os.execute, io.open, methods.close, io.output

--- The results for a status as C gives it.
local function results(status)
   if status == -1 then return nil, 'the command could not be run', -1 end
   local signal = IS_WINDOWS and 0 or status % 128
   if signal > 0 then return nil, 'signal', signal end
   return status == 0 or nil, 'exit', IS_WINDOWS and status or math.floor(status / 256) % 256
end

function os.execute(command) -- luacheck: ignore 122
   if command == nil then return true end
   if type(command) ~= 'string' and type(command) ~= 'number' then
      error("bad argument #1 to 'execute' (string expected, got " .. type(command) .. ')')
   end
   output.flush()
   local status = execute(command)
   if status == CTRL_C and not IS_WINDOWS then
      call.service('polling').pass_on()
      interrupts.poll()
   end
   return results(status)
end

local enders = setmetatable({}, { __mode = 'k' }) -- for each pipe, what closes it and gives the status

if jit then
   local ffi, popen = require 'ffi', io.popen
   ffi.cdef(('int threpl_pclose(void*) asm("%s");'):format(IS_WINDOWS and '_pclose' or 'pclose'))

   --- LuaJIT would drop the status. A file is a pointer to C's stream, and is closed once that is null.
   local function pclose(file)
      local stream = ffi.cast('void**', tonumber(string.format('%p', file)))
      local status = ffi.C.threpl_pclose(stream[0])
      stream[0] = nil
      return status
   end

   function io.popen(...) -- luacheck: ignore 122
      local file, problem, number = popen(...)
      if not file then return nil, problem, number end
      enders[file] = pclose
      return file
   end
else -- lupa builds Lua 5.1 without popen. Opening Python's pipe by name gives a real Lua file.
   local service = call.service('lua51')

   function io.popen(command, mode) -- luacheck: ignore 122
      io.stdout:flush()
      local process, path = service.popen(command, mode)
      local file, problem = open(path, mode)
      service.hand_over(process)
      if not file then return nil, problem end
      enders[file] = function(pipe)
         close(pipe)
         return service.pclose(process)
      end
      return file
   end
end

function methods.close(file)
   local ender = enders[file or false]
   if not ender then return close(file) end
   enders[file] = nil
   return results(ender(file))
end

function io.close(file) -- luacheck: ignore 122
   return methods.close(file or currentOutput())
end
