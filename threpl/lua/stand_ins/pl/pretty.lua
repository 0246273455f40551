-- Penlight's `pretty`: tables to Lua source, and back.

local quote = require('pl.stringx').quote_string
local utils = require 'pl.utils'
local service = require('threpl.call').service('penlight')

local pretty = {}

local SPECIAL = { [math.huge] = 'Inf', [-math.huge] = '-Inf' }
local UNITS = { M = { 1024, 'B', 'KiB', 'MiB', 'GiB' }, N = { 1000, '', 'K', 'M', 'B' } }

local function plainText(value)
   if type(value) ~= 'number' then return _G.tostring(value) end
   if value ~= value then return 'NaN' end
   return SPECIAL[value] or string.format(value % 1 == 0 and math.abs(value) < 2 ^ 63 and '%.0f' or '%.14g', value)
end

local function label(key, isExplicit)
   if type(key) == 'number' then return '[' .. plainText(key) .. ']' end
   key = plainText(key)
   -- Compiling it rules out the keywords.
   if not isExplicit and key:find('^[%a_][%w_]*$') and loadstring('local ' .. key) then return key end
   key = quote(key)
   return key:find('^%[') and '[ ' .. key .. ' ]' or '[' .. key .. ']'
end

--- The keys but for 1 to `listed`: numbers last, and the others in order.
local function remainingKeys(source, listed)
   local keys, numbers = {}, {}
   for key in pairs(source) do
      if type(key) ~= 'number' then
         keys[#keys + 1] = key
      elseif key < 1 or key > listed or key % 1 ~= 0 then
         numbers[#numbers + 1] = key
      end
   end
   table.sort(keys, function(a, b) return type(a) .. plainText(a) < type(b) .. plainText(b) end)
   table.sort(numbers)
   for _, key in ipairs(numbers) do
      keys[#keys + 1] = key
   end
   return keys
end

local function render(value, margin, style)
   if type(value) ~= 'table' then
      local shown = plainText(value)
      return (type(value) == 'string' or shown:find(' ')) and quote(shown) or shown
   end
   if style.open[value] then return '<cycle>' end
   style.open[value] = true
   local entries, inner = {}, margin .. style.step
   for i, entry in ipairs(style.isExplicit and {} or value) do
      entries[i] = inner .. render(entry, inner, style)
   end
   for _, key in ipairs(remainingKeys(value, #entries)) do
      entries[#entries + 1] = inner .. label(key, style.isExplicit) .. style.equals .. render(value[key], inner, style)
   end
   style.open[value] = nil
   return '{' .. table.concat(entries, ',') .. margin .. '}'
end

--- A table as Lua source, indented by `step`, or on one line if that is ''. `isExplicit` brackets every key.
function pretty.write(value, step, isExplicit)
   if type(value) == 'string' then return quote(value) end
   if type(value) ~= 'table' then return plainText(value), 'not a table' end
   local style = { step = step or '  ', equals = step == '' and '=' or ' = ', isExplicit = isExplicit, open = {} }
   return render(value, step == '' and '' or '\n', style)
end

--- Prints a table as Lua source, or writes it to a file.
function pretty.dump(value, file)
   if file then return utils.writefile(file, (pretty.write(value))) end
   print(pretty.write(value))
   return true
end

--- Prints each of its arguments as Lua source. Calling `pretty` itself does the same.
function pretty.debug(...)
   local shown = {}
   for i = 1, select('#', ...) do
      local value = select(i, ...)
      shown['arg ' .. i] = value == nil and '<nil>' or value
   end
   return pretty.dump(shown)
end

local function evaluate(source, environment, isGuarded)
   if source:byte(1) == 27 then return false, 'attempt to load a binary chunk' end
   local chunk, problem = loadstring(source, 'tbl')
   if not chunk then return false, problem end
   -- Strings would otherwise lead to the whole string library.
   local methods = getmetatable('')
   if isGuarded then debug.setmetatable('', nil) end
   local ok, result = pcall(setfenv(chunk, environment))
   debug.setmetatable('', methods)
   return ok, result
end

--- The table that Lua source describes, or nil and the reason. The source can reach no function.
function pretty.read(source)
   source = require('threpl.loader').decoded(utils.assert_string(1, source))
   if service.has_word(source, 'function') then return nil, 'cannot have functions in table definition' end
   local ok, result = evaluate('return ' .. source, {}, true)
   if ok and type(result) == 'table' then return result end
   return nil, not ok and source:find('{') and result or 'not a Lua table'
end

--- Runs Lua source in a table of its own, and gives that. If `isGuarded`, loops and functions are refused.
function pretty.load(source, environment, isGuarded)
   utils.assert_string(1, source)
   if isGuarded and service.has_word(source, 'for', 'while', 'repeat', 'goto', 'function') then
      return nil, 'looping not allowed'
   end
   environment = environment or {}
   local ok, problem = evaluate(source, environment, isGuarded)
   if ok then return environment end
   return nil, problem
end

--- A number as memory ('M': 1.5KiB), as an amount ('N': 1.5K) or with commas ('T': 1,500).
function pretty.number(number, kind, decimals)
   if kind == 'T' then
      local sign, digits, rest = plainText(number):match('^(%-?)(%d*)(.*)')
      return sign .. digits:reverse():gsub('%d%d%d', '%0,'):reverse():gsub('^,', '') .. rest
   end
   local units, place = UNITS[kind] or UNITS.N, 2
   while number >= units[1] and place < #units do
      number, place = number / units[1], place + 1
   end
   return (place == 2 and number or ('%.' .. (decimals or 1) .. 'f'):format(number)) .. units[place]
end

return setmetatable(pretty, { __call = function(_, ...) return pretty.debug(...) end })
