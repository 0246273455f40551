-- torch.CmdLine([argumentSeparator], [keySeparator])
-- Declares a script's options and arguments, parses them, and prints their help.

local expect = require 'threpl.expect'

local CmdLine = torch.class('torch.CmdLine', nil, torch)

local HELP_FLAGS = { ['-h'] = true, ['-help'] = true, ['--help'] = true }

local unloggedPrint

local function nameOf(entry) return (entry.key:gsub('^%-+', '')) end

local function sortedKeys(source)
   local keys = {}
   for key in pairs(source) do
      keys[#keys + 1] = key
   end
   table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
   return keys
end

function CmdLine:__init(argumentSeparator, keySeparator)
   self.options, self.arguments, self.helplines = {}, {}, {}
   self.argseparator, self.keyseparator = argumentSeparator or ',', keySeparator or '='
   self.silentio = false
end

--- Adds a line of text to the help.
function CmdLine:text(line) table.insert(self.helplines, expect.string(line or '', 1, 'text')) end

--- Declares an argument that must be given, by position.
function CmdLine:argument(key, help, kind)
   local argument = { key = expect.string(key, 1, 'argument'), help = help, type = kind }
   table.insert(self.arguments, argument)
   table.insert(self.helplines, argument)
end

--- Declares an option, whose type is that of its default. A boolean one takes no value and flips the default.
function CmdLine:option(key, default, help, kind)
   key = expect.string(key, 1, 'option')
   if default == nil then error(('option %s has no default value'):format(key)) end
   if kind and kind ~= type(default) then
      error(('option %s has wrong default type value (%s expected, got %s)'):format(key, tostring(kind), type(default)))
   end
   local option = { key = key, default = default, help = help, type = type(default) }
   self.options[key] = option
   table.insert(self.helplines, option)
end

--- The defaults of all options, by name.
function CmdLine:default()
   local values = {}
   for _, option in pairs(self.options) do
      values[nameOf(option)] = option.default
   end
   return values
end

--- Prints a message and the help, and exits with status 1.
function CmdLine:error(message)
   print('')
   io.stderr:write(message)
   print('')
   self:help()
   os.exit(1)
end

local function convert(cmd, word, role, entry)
   local kind = entry.type or type(word)
   if kind == 'string' or kind == type(word) then return word end
   return kind == 'number' and tonumber(word)
      or cmd:error(("invalid type for %s %s (should be %s, got '%s')"):format(role, entry.key, kind, tostring(word)))
end

--- The values that a list of words such as `arg` gives to the options and arguments, by name.
function CmdLine:parse(words)
   expect.type('table', words, 1, 'parse')
   local values, given, awaited = self:default(), 0, nil
   for _, word in ipairs(words) do
      local option = self.options[word]
      if awaited then
         values[nameOf(awaited)], awaited = convert(self, word, 'option', awaited), nil
      elseif HELP_FLAGS[word] then
         self:help(words)
         os.exit(0)
      elseif option and option.type == 'boolean' then
         values[nameOf(option)] = not option.default
      elseif option then
         awaited = option
      else
         given = given + 1
         local argument = self.arguments[given] or self:error('invalid argument: ' .. tostring(word))
         values[nameOf(argument)] = convert(self, word, 'argument', argument)
      end
   end
   if awaited then self:error('missing argument for option ' .. awaited.key) end
   if given < #self.arguments then self:error('not enough arguments') end
   return values
end

local function label(entry) return entry.default == nil and '<' .. nameOf(entry) .. '>' or entry.key end

--- Prints the usage line and the help. `words[0]` is the script's name.
function CmdLine:help(words)
   local usage, width = { '[options]' }, 0
   if words and words[0] then table.insert(usage, 1, words[0]) end
   for _, argument in ipairs(self.arguments) do
      usage[#usage + 1] = label(argument)
   end
   for _, entry in ipairs(self.helplines) do
      width = math.max(width, type(entry) == 'table' and #label(entry) or 0)
   end
   local lines = { 'Usage: ' .. table.concat(usage, ' ') }
   for i, entry in ipairs(self.helplines) do
      lines[i + 1] = type(entry) == 'string' and entry
         or table.concat {
            '  ',
            label(entry),
            string.rep(' ', width - #label(entry)),
            entry.help and ' ' .. entry.help or '',
            entry.default ~= nil and ' [' .. tostring(entry.default) .. ']' or '',
         }
   end
   io.write(table.concat(lines, '\n'), '\n')
end

--- A name for a run: the prefix, the arguments, and the options that differ from their defaults.
--- `ignore[name] = true` leaves one out, and `false` keeps it even at its default.
function CmdLine:string(prefix, values, ignore)
   ignore = ignore or {}
   local parts, settings, isArgument = { prefix or '' }, {}, {}
   for _, argument in ipairs(self.arguments) do
      local name = nameOf(argument)
      isArgument[name] = true
      if values[name] and not ignore[name] then parts[#parts + 1] = name .. self.keyseparator .. values[name] end
   end
   for _, name in ipairs(sortedKeys(values)) do
      local value, option = values[name], self.options['-' .. name] or self.options['--' .. name]
      if ignore[name] then
         print('-- ignore option ' .. name)
      elseif option and (value ~= option.default or ignore[name] == false) then
         local shown = value == true and 't' or value or 'f'
         settings[#settings + 1] = name .. self.keyseparator .. tostring(shown)
         print(name, shown, option.default)
      elseif not option and not isArgument[name] then
         print(('WARNING: unknown option/argument: %s IGNORING for DIRECTORY NAME'):format(name))
      end
   end
   table.sort(settings)
   -- After arguments, Torch7 writes the separator even if no option follows. Folders have been named so.
   if #parts > 1 or #settings > 0 then parts[#parts + 1] = table.concat(settings, self.argseparator) end
   return table.concat(parts, self.argseparator)
end

--- Keeps what `log` records off the screen.
function CmdLine:silent() self.silentio = true end

--- Starts each line of the log with the time, in a format of `os.date`, and a name.
function CmdLine:addTime(name, format)
   format = expect.type('string', format or '%Y-%m-%d %H:%M:%S', 2, 'addTime')
   self.dateformat = name and format .. '[' .. tostring(name):gsub('%%', '%%%%') .. ']: ' or format
end

--- Makes `print` also write to a file, beginning with the date and the given values.
function CmdLine:log(file, values)
   if io.type(file) ~= 'file' then
      local opened, problem = io.open(expect.string(file, 1, 'log'), 'w')
      file = opened or error('cannot open the log ' .. problem)
   end
   unloggedPrint = unloggedPrint or _G.print
   function _G.print(...)
      if not self.silentio then unloggedPrint(...) end
      if self.dateformat then file:write(os.date(self.dateformat), ' ') end
      for i = 1, select('#', ...) do
         file:write(tostring((select(i, ...))), ' ')
      end
      file:write('\n')
      file:flush()
   end
   print(('[program started on %s]'):format(os.date()))
   print('[command line arguments]')
   for _, name in ipairs(sortedKeys(values or {})) do
      print(name, values[name])
   end
   print('[' .. ('-'):rep(22) .. ']')
end
