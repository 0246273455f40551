-- xlua.OptionParser(usage)
-- A parser of command lines in the manner of Python's optparse.

local OptionParser = {}

local CONSTANTS = { store_true = true, store_false = false }

local function commandLine() return rawget(_G, 'arg') end

--- Declares an option: {'-n', '--number', dest=, action=, default=, help=, req=, metavar=}.
function OptionParser:option(option)
   if type(option) ~= 'table' or not option[1] or not option.dest then
      error("an option needs a flag and a name to store it under, as in {'-n', dest = 'n'}")
   end
   table.insert(self.option_descriptions, option)
   for _, flag in ipairs(option) do
      self.option_of[flag] = option
   end
end

--- Prints a message and the help, and exits.
function OptionParser:fail(message)
   io.stderr:write(message, '\n')
   self:help()
   os.exit(1)
end

--- A function that gives the next word, reading `--name=value` as two.
local function wordsOf(line)
   local position, pending = 0, nil
   return function()
      local word = pending
      pending = nil
      if word then return word end
      position = position + 1
      word = line[position] and tostring(line[position])
      local flag, value = (word or ''):match('^(%-%-[%w_-]+)=(.*)')
      pending = value
      return flag or word
   end
end

--- The options in `arg`, added to `values` if that is given, and a list of the other arguments.
function OptionParser:parse(values)
   local line, others = commandLine(), {}
   values = values or {}
   self.options, values.__main__ = values, line ~= nil
   for _, option in ipairs(self.option_descriptions) do
      if values[option.dest] == nil then values[option.dest] = option.default end
   end
   if not line then return values, others end
   local nextWord = wordsOf(line)
   for word in nextWord do
      local option = self.option_of[word]
      if not option then
         if word:find('^%-') then self:fail('invalid option ' .. word) end
         others[#others + 1] = word
      elseif CONSTANTS[option.action] ~= nil then
         values[option.dest] = CONSTANTS[option.action]
      else
         values[option.dest] = nextWord() or option.default or self:fail('option requires an argument ' .. word)
      end
   end
   if values.help then
      self:help()
      os.exit(0)
   end
   for _, option in ipairs(self.option_descriptions) do
      if option.req and not values[option.dest] then self:fail('option ' .. option[1] .. ' requires an argument ') end
   end
   return values, others
end

--- The flags of an option as the help shows them.
function OptionParser:flags(option)
   local forms, placeholder = {}, CONSTANTS[option.action] == nil and (option.metavar or option.dest:upper())
   for i, flag in ipairs(option) do
      forms[i] = placeholder and flag .. (#flag == 2 and ' ' or '=') .. placeholder or flag
   end
   return table.concat(forms, ', ')
end

--- Prints the usage line and the options.
function OptionParser:help()
   local line, width = commandLine() or {}, 0
   local program = (line[-1] and line[-1] .. ' ' or '') .. (line[0] or 'THISPROG')
   local usage = (self.usage or '%prog [options]'):gsub('%%prog', function() return program end)
   io.stdout:write('Usage: ', usage, '\n\nOptions:\n')
   for _, option in ipairs(self.option_descriptions) do
      width = math.max(width, #self:flags(option))
   end
   for _, option in ipairs(self.option_descriptions) do
      local flags = self:flags(option)
      local note = option.req and ' [REQUIRED]' or option.default and ' [default = ' .. tostring(option.default) .. ']'
      io.stdout:write('  ', flags, string.rep(' ', width - #flags + 2), option.help or '', note or '', '\n')
   end
end

local function fileName(parser, flags)
   local wanted, parts = {}, {}
   for _, flag in ipairs(flags) do
      wanted[flag] = true
   end
   for _, option in ipairs(parser.option_descriptions) do
      local value = parser.options[option.dest]
      if value and (#flags == 0 or wanted[option[1]]) then parts[#parts + 1] = option[1] .. '=' .. tostring(value) end
   end
   return (table.concat(parts, ','):gsub('[/ ]', { ['/'] = '|', [' '] = '_' }))
end

--- The parsed options as lines of text, or as a file name made of all or some of the `flags`.
function OptionParser:tostring(asFileName, flags)
   if not self.options then error('no options yet: call parse() first') end
   if asFileName then return fileName(self, flags or {}) end
   local lines = {}
   for name, value in pairs(self.options) do
      lines[#lines + 1] = ' + ' .. name .. ' = ' .. tostring(value) .. '\n'
   end
   table.sort(lines)
   local script = ((commandLine() or {})[0] or 'interpreted'):gsub('%.lua$', '')
   return '<' .. script .. '> configuration:\n' .. table.concat(lines)
end

--- Prints the parsed options.
function OptionParser:summarize(compact) io.write(self:tostring(compact)) end

return function(usage)
   local parser = setmetatable({ usage = usage, option_descriptions = {}, option_of = {} }, { __index = OptionParser })
   parser:option { '-h', '--help', action = 'store_true', dest = 'help', help = 'show this help message and exit' }
   return parser
end
