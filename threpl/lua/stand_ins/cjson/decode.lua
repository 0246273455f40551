-- Reads JSON. Strings stay bytes, and errors have Lua CJSON's wording.
--
-- Each reader takes the text and the position where its value starts, and gives the value and the
-- position after it.

local expect = require 'threpl.expect'
local loader = require 'threpl.loader'
local null = require 'cjson.null'
local texts = require('threpl.call').service('texts')

local byte, char, find, match, sub = string.byte, string.char, string.find, string.match, string.sub
local floor, tonumber = math.floor, tonumber

local QUOTE, COMMA, COLON, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT = byte('",:[]{}', 1, -1)
local BLANK = { [9] = true, [10] = true, [13] = true, [32] = true }
local B = { [66] = true, [98] = true }
local UNESCAPED = { ['"'] = '"', ['\\'] = '\\', ['/'] = '/', b = '\b', f = '\f', n = '\n', r = '\r', t = '\t' }
local WORDS = { ['true'] = true, ['false'] = false, null = null }
local INVALID_NUMBERS = { inf = math.huge, infinity = math.huge, nan = math.abs(0 / 0) }
local TOKENS = {
   ['{'] = 'T_OBJ_BEGIN',
   ['}'] = 'T_OBJ_END',
   ['['] = 'T_ARR_BEGIN',
   [']'] = 'T_ARR_END',
   [':'] = 'T_COLON',
   [','] = 'T_COMMA',
   ['"'] = 'T_STRING',
   [''] = 'T_END',
}

local function tokenAt(text, position)
   local word = match(text, '^%a*', position)
   return TOKENS[sub(text, position, position)]
      or find(text, '^%-?%d', position) and 'T_NUMBER'
      or word == 'null' and 'T_NULL'
      or WORDS[word] ~= nil and 'T_BOOLEAN'
      or 'invalid token'
end

local function fail(text, position, wanted, found)
   local _, breaks = sub(text, 1, position - 1):gsub('\n', '')
   local note = breaks > 0 and ' (line ' .. breaks + 1 .. ')' or ''
   if not find(text, '%S') then note = ': the text is empty' end
   if find(text, '^/[/*]', position) then note = note .. ': JSON has no comments' end
   if find(text, '^```', position) then note = note .. ': remove the Markdown fence around the JSON' end
   if find(text, "^'", position) then note = note .. ': JSON strings take double quotes' end
   if find(text, '^[]}]', position) and match(sub(text, 1, position - 1), '^.*(%S)') == ',' then
      note = note .. ': remove the comma before it'
   end
   found = found or tokenAt(text, position)
   error(('Expected %s but found %s at character %d%s'):format(wanted, found, position, note))
end

local function wordAt(text, position) return match(text, '^[%w.+-]*', position) end

local function afterBlanks(text, position) return find(text, '[^ \t\r\n]', position) or #text + 1 end

-- LuaJIT compiles loops over bytes, but not patterns.
if jit then
   local inWord = {}
   for code = 0, 255 do
      inWord[code] = wordAt(char(code), 1) ~= ''
   end

   function wordAt(text, position)
      local stop = position
      while inWord[byte(text, stop)] do
         stop = stop + 1
      end
      return sub(text, position, stop - 1)
   end

   function afterBlanks(text, position)
      while BLANK[byte(text, position)] do
         position = position + 1
      end
      return position
   end
end

--- The first byte from `position` on that is not blank, and where it is.
local function peek(text, position)
   local code = byte(text, position)
   if not BLANK[code] then return code, position end
   position = position + 1
   if BLANK[byte(text, position)] then position = afterBlanks(text, position) end
   return byte(text, position), position
end

local function utf8(code)
   if code < 0x80 then return char(code) end
   local tail, lead, room = '', 0x80, 0x40
   while code >= room do
      tail, code = char(0x80 + code % 0x40) .. tail, floor(code / 0x40)
      room = room / 2
      lead = lead + 2 * room
   end
   return char(lead + code) .. tail
end

local function codeUnit(text, position) return tonumber(match(text, '^\\u(%x%x%x%x)', position) or '', 16) end

local function readEscape(text, position, wanted)
   local letter = sub(text, position + 1, position + 1)
   if UNESCAPED[letter] then return UNESCAPED[letter], position + 2 end
   if letter ~= 'u' then fail(text, position, wanted, 'invalid escape code') end
   local code = codeUnit(text, position)
   if code and (code < 0xD800 or code > 0xDFFF) then return utf8(code), position + 6 end
   local low = code and code < 0xDC00 and codeUnit(text, position + 6)
   if not low or low < 0xDC00 or low > 0xDFFF then fail(text, position, wanted, 'invalid unicode escape code') end
   return utf8(0x10000 + (code - 0xD800) * 0x400 + low - 0xDC00), position + 12
end

local function readEscaped(text, position, wanted)
   local pieces = {}
   while true do
      local stop = find(text, '["\\]', position) or fail(text, #text + 1, wanted, 'unexpected end of string')
      pieces[#pieces + 1] = sub(text, position, stop - 1)
      if byte(text, stop) == QUOTE then return table.concat(pieces), stop + 1 end
      pieces[#pieces + 1], position = readEscape(text, stop, wanted)
   end
end

local function readString(text, position, wanted)
   local stop = find(text, '"', position + 1, true)
   local plain = stop and sub(text, position + 1, stop - 1)
   if plain and not find(plain, '\\', 1, true) then return plain, stop + 1 end
   return readEscaped(text, position + 1, wanted)
end

--- Whether JSON itself allows a numeral that Lua has accepted.
local function isStandard(word) return not (find(word, '^[^%d-]') or find(word, '^%-?0[%dxX]')) end

local function readWord(text, position, settings)
   local word = wordAt(text, position)
   local value = WORDS[word]
   if value ~= nil then return value, position + #word end
   value = tonumber(word)
   -- Lua accepts more than JSON does: inf, nan and, on LuaJIT, 0b101.
   if value and value - value == 0 and settings.readsInvalid and not (B[byte(word, 2)] or B[byte(word, 3)]) then
      return value, position + #word
   end
   local sign, name = match(word, '^([+-]?)(%a+)$')
   if name then
      value = settings.readsInvalid and INVALID_NUMBERS[name:lower()]
      if not value then fail(text, position, 'value', 'invalid token') end
      return sign == '-' and value == value and -value or value, position + #word
   end
   if not find(word, '^[%d+-]') then fail(text, position, 'value') end
   if not value or find(word, '^.?0[bB]') or not (settings.readsInvalid or isStandard(word)) then
      fail(text, position, 'value', 'invalid number')
   end
   return value, position + #word
end

local readValue

local function readArray(text, position, settings, depth)
   local array, length, code = {}, 0
   code, position = peek(text, position + 1)
   if code == CLOSE_ARRAY then return array, position + 1 end
   while true do
      length = length + 1
      array[length], position = readValue(text, position, settings, depth)
      code, position = peek(text, position)
      if code == CLOSE_ARRAY then return array, position + 1 end
      if code ~= COMMA then fail(text, position, 'comma or array end') end
      position = position + 1
   end
end

local function readObject(text, position, settings, depth)
   local object, code, key = {}
   code, position = peek(text, position + 1)
   if code == CLOSE_OBJECT then return object, position + 1 end
   while true do
      if code ~= QUOTE then fail(text, position, 'object key string') end
      key, position = readString(text, position, 'object key string')
      code, position = peek(text, position)
      if code ~= COLON then fail(text, position, 'colon') end
      object[key], position = readValue(text, position + 1, settings, depth)
      code, position = peek(text, position)
      if code == CLOSE_OBJECT then return object, position + 1 end
      if code ~= COMMA then fail(text, position, 'comma or object end') end
      code, position = peek(text, position + 1)
   end
end

function readValue(text, start, settings, depth)
   local code, position = peek(text, start)
   if code == QUOTE then return readString(text, position, 'value') end
   if code ~= OPEN_ARRAY and code ~= OPEN_OBJECT then return readWord(text, position, settings) end
   if depth >= settings.readDepth then
      error(('Found too many nested data structures (%d) at character %d'):format(depth + 1, position))
   end
   return (code == OPEN_ARRAY and readArray or readObject)(text, position, settings, depth + 1)
end

local hasWarned = false

--- Not an error, since `encode` writes any bytes as they are.
local function noteEncoding(text)
   local line = not hasWarned and (#text > 1000 or find(text, '[\128-\255]')) and texts.line_not_utf8(text)
   if not line then return end
   hasWarned = true
   io.stderr:write(
      'Note: line ',
      line,
      ' of a JSON text is not UTF-8, and its bytes were kept. ',
      'If it is in another encoding, save it as UTF-8.\n'
   )
end

return function(text, settings)
   text = loader.decoded(expect.string(text, 1, 'decode'))
   noteEncoding(text)
   local value, stop = readValue(text, 1, settings, 0)
   local code, position = peek(text, stop)
   if code then fail(text, position, 'the end') end
   return value
end
