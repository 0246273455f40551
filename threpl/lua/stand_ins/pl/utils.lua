-- Penlight's `utils`: files, commands, splitting, and the checks that its other modules share.

local expect = require 'threpl.expect'
local loader = require 'threpl.loader'
local output = require 'threpl.output'
local service = require('threpl.call').service('penlight')

local utils = {
   _VERSION = '1.13.1',
   lua51 = true,
   jit = jit ~= nil,
   dir_separator = package.config:sub(1, 1),
   load = loader.load,
   getfenv = getfenv,
   setfenv = setfenv,
   pack = _G.table.pack,
   patterns = { INTEGER = '[+%-%d]%d*', FLOAT = '[%+%-%d]%d*%.?%d*[eE]?[%+%-]?%d*', IDEN = '[%a_][%w_]*' },
   stdmt = {},
}
utils.is_windows = utils.dir_separator == '\\'

-- The containers' metatables. A full Penlight's modules look for them here.
for _, name in ipairs { 'List', 'Map', 'Set', 'MultiMap' } do
   utils.stdmt[name] = { _name = name }
end

local onError, onDeprecation, factories = 'default', nil, {}

--- Checks the type of argument `n`, and perhaps that `verify` accepts it. Gives the value.
function utils.assert_arg(n, value, kind, verify, complaint)
   if type(value) ~= kind then error(string.format("argument %d expected a '%s', got a '%s'", n, kind, type(value))) end
   if verify and not verify(value) then error(string.format("argument %d: '%s' %s", n, value, complaint)) end
   return value
end

--- Checks that argument `n` is a string, and gives it.
function utils.assert_string(n, value) return utils.assert_arg(n, value, 'string') end

--- Whether a value has this type, or this metatable.
function utils.is_type(value, kind) return kind == (type(kind) == 'string' and type or getmetatable)(value) end

--- One of two values, by a condition.
function utils.choose(condition, ifTrue, ifFalse)
   if condition then return ifTrue end
   return ifFalse
end

--- Like `unpack`, but honours the field `n`.
function utils.unpack(list, first, last) return unpack(list, first or 1, last or list.n or #list) end

--- Writes formatted text to a file.
function utils.fprintf(file, template, ...) file:write(string.format(utils.assert_string(2, template), ...)) end

--- Writes formatted text to stdout.
function utils.printf(template, ...) utils.fprintf(io.stdout, utils.assert_string(1, template), ...) end

--- Writes a formatted message to stderr and exits. The status may be left out.
function utils.quit(status, ...)
   if type(status) == 'string' then return utils.quit(-1, status, ...) end
   if ... then io.stderr:write(select('#', ...) == 1 and ... or string.format(...), '\n') end
   os.exit(status)
end

--- Chooses how Penlight reports failure: 'default' (nil and a message), 'error' or 'quit'.
function utils.on_error(mode)
   if mode ~= 'default' and mode ~= 'error' and mode ~= 'quit' then
      error(("on_error: expected 'default', 'error' or 'quit', got '%s'"):format(tostring(mode)))
   end
   onError = mode
end

--- Reports a failure in the way that `utils.on_error` chose.
function utils.raise(message)
   if onError ~= 'default' then (onError == 'quit' and utils.quit or error)(message) end
   return nil, message
end

--- Sets the function that hears of deprecated calls. By default they pass in silence.
function utils.set_deprecation_func(listener) onDeprecation = listener end

--- Reports a deprecated call, described by `notice.message`.
function utils.raise_deprecation(notice)
   if onDeprecation then onDeprecation(notice.message) end
end

--- A file's contents, or nil and the reason.
function utils.readfile(name, isBinary)
   local file, problem = io.open(utils.assert_string(1, name), isBinary and 'rb' or 'r')
   if not file then return utils.raise(problem) end
   local text, reason = file:read('*a')
   file:close()
   if text then return text end
   return utils.raise(name .. ': ' .. reason)
end

--- A file's lines as a list, or nil and the reason.
function utils.readlines(name)
   local text, problem = utils.readfile(name)
   if not text then return nil, problem end
   return text == '\n' and { '' } or utils.split(text, '\n', true)
end

--- Replaces a file's contents. Gives true, or nil and the reason.
function utils.writefile(name, text, isBinary)
   utils.assert_string(2, text)
   local file, problem = io.open(utils.assert_string(1, name), isBinary and 'wb' or 'w')
   if not file then return utils.raise(problem) end
   local _, writing = file:write(text)
   local _, closing = file:close() -- a full disk may show only now
   if writing or closing then return utils.raise(name .. ': ' .. (writing or closing)) end
   return true
end

--- Runs a shell command. Gives whether it succeeded, and its status.
function utils.execute(command)
   output.flush()
   return service.execute(command, false)
end

--- Like `utils.execute`, and also gives the command's stdout and stderr.
function utils.executeex(command) return service.execute(command, true) end

--- A word, or a list of words, quoted for the shell.
function utils.quote_arg(words)
   if type(words) ~= 'table' then return service.quote_arg(words) end
   return table.concat(utils.array_tostring(words, nil, utils.quote_arg), ' ')
end

--- A pattern that matches exactly this text.
function utils.escape(text) return (utils.assert_string(1, text):gsub('[][^$()%%.*+?-]', '%%%0')) end

--- At most `limit` pieces of a string, between matches of a pattern (spaces by default) or of `plain` text.
function utils.split(text, separator, plain, limit)
   utils.assert_string(1, text)
   if separator == '' then return { text } end
   local pieces, start = {}, 1
   while start <= #text do
      local first, last = text:find(separator or '%s+', start, plain)
      if first and last < start then
         first, last = text:find(separator, start + 1)
      end -- it matched nothing
      if not first or #pieces + 1 == limit then
         first, last = #text + 1, #text
      end
      pieces[#pieces + 1], start = text:sub(start, first - 1), last + 1
   end
   return #pieces == 1 and pieces[1] == '' and {} or pieces
end

--- Like `utils.split`, but gives the pieces as separate values.
function utils.splitv(...) return unpack(utils.split(...)) end

--- A list of the entries of a list as strings.
function utils.array_tostring(list, result, convert)
   result, convert = result or {}, convert or _G.tostring
   for i = 1, #list do
      result[i] = convert(list[i], i)
   end
   return result
end

--- Copies a module's members into a table, by default the globals. Existing ones are kept.
function utils.import(module, target)
   module, target = type(module) == 'string' and _G.require(module) or module or utils, target or _G
   for name, member in pairs(module) do
      if rawget(target, name) == nil then rawset(target, name, member) end
   end
end

--- A function of one argument that remembers its results.
function utils.memoize(f)
   local known = {}
   return function(key)
      if known[key] == nil then known[key] = f(key) end
      return known[key]
   end
end

--- A function from text such as '|x, y| x + y' or '_ + 1'.
utils.string_lambda = utils.memoize(function(text)
   local parameters, body = text:match('^%s*|([^|]*)|(.+)')
   if not parameters and not text:find('_') then return nil end
   local chunk = loader.loadstring(('return function(%s) return %s end'):format(parameters or '_', body or text))
   return chunk and chunk()
end)

--- Lets objects with this metatable stand for the function that `convert` makes of them.
function utils.add_function_factory(metatable, convert) factories[metatable] = convert end

--- Argument `n` as something to call. It may be an operator such as '+', or a string lambda.
function utils.function_arg(n, f, complaint)
   if type(f) == 'function' then return f end
   if type(f) == 'string' then
      return require('pl.operator').optable[f]
         or utils.string_lambda(f)
         or error(("argument %d: '%s' is neither an operator nor a string lambda"):format(n, f))
   end
   local behaviour = getmetatable(f)
   if factories[behaviour] then return factories[behaviour](f) end
   if type(behaviour) == 'table' and behaviour.__call then return f end
   if type(f) == 'table' or type(f) == 'userdata' then complaint = 'not a callable object' end
   error(('argument %d: %s'):format(expect.number(n, 1, 'function_arg'), complaint or 'must be callable'))
end

--- `f` with its first argument fixed.
function utils.bind1(f, first)
   f = utils.function_arg(1, f)
   return function(...) return f(first, ...) end
end

--- `f` with its second argument fixed.
function utils.bind2(f, second)
   f = utils.function_arg(1, f)
   return function(first, ...) return f(first, second, ...) end
end

return utils
