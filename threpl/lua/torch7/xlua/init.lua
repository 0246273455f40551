-- The `xlua` package: a progress bar, named arguments and small helpers. The larger parts load on first use.

local expect = require 'threpl.expect'
local colors = require 'sys.colors'

local xlua = {}
rawset(_G, 'xlua', xlua)

for library, functions in pairs(require 'sys.extensions') do
   for name, extension in pairs(functions) do
      _G[library][name] = extension
   end
end

--- Draws a progress bar, which ends its line when `current` reaches `goal`.
function xlua.progress(current, goal) require('xlua.progress')(current, goal) end

--- Seconds as text, in the two largest units: '1h2m'.
function xlua.formatTime(seconds) return require('xlua.text').duration(expect.number(seconds, 1, 'formatTime')) end

--- A table as Lua source, or with an entry on each line.
function xlua.table2string(source, onLines)
   return require('xlua.text').source(expect.type('table', source, 1, 'table2string'), onLines)
end

--- Prints its arguments, showing a table's own entries but not those of nested ones.
function xlua.print(...) require('xlua.text').print(...) end

--- A parser of command lines in the manner of Python's optparse. `%prog` in `usage` stands for the script.
function xlua.OptionParser(usage) return require('xlua.OptionParser')(usage) end

--- A set of named stopwatches, which prints nothing if `mode` is 'off'.
function xlua.Profiler(mode, verbose) return require('xlua.Profiler')(mode, verbose) end

--- Reads ordered or named arguments by definitions such as {arg=, type=, help=, req=, default=}.
function xlua.unpack(args, name, description, ...)
   return require('xlua.arguments').read(args, name, description, { ... })
end

--- Like `xlua.unpack`, but stores the arguments in `object`.
function xlua.unpack_class(object, args, name, description, ...)
   for key, value in pairs((xlua.unpack(args, name, description, ...))) do
      if type(key) == 'string' then object[key] = value end
   end
end

--- The help text of a function, from the definitions of its arguments.
function xlua.usage(name, description, example, ...)
   return require('xlua.arguments').usage(name, description, example, { ... })
end

--- Makes a package print as its name and description, and gives that text.
function xlua.usage_module(module, name, description)
   return require('xlua.arguments').describeModule(module, name, description)
end

--- Raises an error in red, with `<domain>` before it and `usage` after it.
function xlua.error(message, domain, usage)
   local prefix, suffix = domain and '<' .. domain .. '> ' or '', usage and '\n' .. tostring(usage) or ''
   error(colors.Red .. prefix .. tostring(message) .. colors.none .. suffix)
end

--- Calls `try`, and hands any error that it raises to `catch`.
function xlua.trycatch(try, catch)
   local ok, problem = pcall(try)
   if not ok then catch(problem) end
end

--- Whether `require` would find a package.
function xlua.installed(name) return require('threpl.modules').exists(expect.string(name, 1, 'installed')) end

--- Like `require`, but prints a warning and gives false if the package cannot be loaded.
function xlua.require(name)
   local ok, result = pcall(_G.require, name)
   if ok then return result end
   print(result)
   print('warning: <' .. tostring(name) .. '> could not be loaded (is it installed?)')
   return false
end

--- Copies to a file all that is printed from now on.
function xlua.log(file, append) require('xlua.workspace').log(expect.string(file, 1, 'log'), append) end

--- Removes one global variable.
function xlua.clear(name)
   rawset(_G, name, nil)
   collectgarbage()
end

--- Removes all of the user's global variables.
function xlua.clearall() require('xlua.workspace').clear() end

--- Prints the loaded packages and the user's global variables.
function xlua.who() require('xlua.workspace').list() end

local BOOLEANS = { ['true'] = true, True = true, ['false'] = false, False = false }

--- A copy of `defaults`, in which environment variables of the same names take precedence.
function xlua.envparams(defaults)
   local settings = {}
   for name, default in pairs(defaults) do
      local text, value = os.getenv(name), default
      if text and type(default) == 'number' then
         value = tonumber(text) or error(string.format("the variable %s must be a number, but is '%s'", name, text))
      elseif text and type(default) == 'boolean' and BOOLEANS[text] ~= nil then
         value = BOOLEANS[text]
      elseif text then
         value = text
      end
      settings[name] = value
   end
   return settings
end

return xlua
