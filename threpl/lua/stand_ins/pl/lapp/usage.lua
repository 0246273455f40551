-- Finds the parameters that a usage text declares.
--
-- Each is a table: its `name`, its `kind` (the name of a type), perhaps `choices` or `low` and `high`,
-- the text of its `default`, and whether it is `optional` or `repeats`.

local usage = {}

local STREAMS = { stdin = 'file-in', stdout = 'file-out', stderr = 'file-out' }

local function readKind(parameter, word)
   local low, high = word:match('^(.-)%.%.(.+)')
   if tonumber(low or '') and tonumber(high) then
      parameter.kind, parameter.low, parameter.high = 'number', tonumber(low), tonumber(high)
   elseif word:find('|') then
      parameter.kind, parameter.choices = 'string', word
   else
      parameter.kind = word
   end
end

--- `specifier` is what stands in parentheses: [optional] [type] [default value].
local function readSpecifier(parameter, specifier)
   local rest, optional = specifier:match('^%s*(.-)%s*$'):gsub('^optional%f[%s%z]%s*', '')
   local word = rest:match('^%S+')
   if word and word ~= 'default' then readKind(parameter, word) end
   parameter.optional = optional > 0
   local default = (word == 'default' and rest or rest:gsub('^%S+%s*', '')):match('^default%f[%s%z]%s*(.*)')
   parameter.default, parameter.isBlank = default and (default:match('^["\'](.*).$') or default), default == ''
   parameter.stream = STREAMS[default] and io[default]
   parameter.kind = STREAMS[default]
      or parameter.kind
      or default == 'true' and 'boolean'
      or tonumber(default or '') and 'number'
      or 'string'
end

local function readLine(line)
   local name, dots, rest = line:match('^%s*<([^>.]+)(%.*)>(.*)')
   if name then return { name = name:gsub('^%A', '_'):gsub('%W', '_'), isPositional = true }, dots .. rest end
   local short, long
   short, long, rest = line:match('^%s*%-([%w_]+)%s*,%s*%-%-([%w_][%w_-]*)(.*)')
   if not short then
      long, rest = line:match('^%s*%-%-([%a_][%w_-]*)(.*)')
   end
   if not long then
      short, rest = line:match('^%s*%-([%a_][%w_]*)(.*)')
   end
   return rest and { name = long or short, short = short }, rest
end

function usage.parameters(text)
   local parameters = {}
   for line in text:gmatch('[^\r\n]+') do
      local parameter, rest = readLine(line)
      if parameter then
         local dots, specifier = rest:match('^%s*(%.*)%s*(.*)')
         parameter.repeats, specifier = dots == '...', specifier:match('^%b()')
         if specifier then
            readSpecifier(parameter, specifier:sub(2, -2))
         else
            parameter.kind, parameter.default = 'boolean', 'false'
         end
         parameters[#parameters + 1] = parameter
      end
   end
   return parameters
end

return usage
