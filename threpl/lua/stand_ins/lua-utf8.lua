-- The string library over UTF-8 characters, as the luautf8 rock has it.

local service = require('threpl.call').service('utf8')

local utf8 = { charpattern = '[%z\1-\127\194-\244][\128-\191]*' }

local CHARACTER = '.[\128-\191]*'
local LEADS = { 0, 192, 224, 240 }

local function characters(text)
   local list = {}
   for character in string.gmatch(text, CHARACTER) do
      list[#list + 1] = character
   end
   return list
end

local function codeOf(character)
   local code = character:byte() - (LEADS[#character] or 0)
   for i = 2, #character do
      code = code * 64 + character:byte(i) - 128
   end
   return code
end

local function encoded(code)
   if code < 128 then return string.char(code) end
   local tail, size = '', code < 0x800 and 2 or code < 0x10000 and 3 or 4
   for _ = 2, size do
      tail, code = string.char(128 + code % 64) .. tail, math.floor(code / 64)
   end
   return string.char(LEADS[size] + code) .. tail
end

local function span(count, first, last)
   return math.max(first < 0 and count + first + 1 or first, 1), math.min(last < 0 and count + last + 1 or last, count)
end

function utf8.char(...)
   local parts = { ... }
   for i, code in ipairs(parts) do
      parts[i] = encoded(code)
   end
   return table.concat(parts)
end

function utf8.len(text, first, last)
   return select(2, string.gsub(string.sub(text, first or 1, last or -1), CHARACTER, ''))
end

function utf8.sub(text, first, last)
   local list = characters(text)
   return table.concat(list, '', span(#list, first, last or -1))
end

function utf8.byte(text, first, last)
   local codes = characters(utf8.sub(text, first or 1, last or first or 1))
   for i, character in ipairs(codes) do
      codes[i] = codeOf(character)
   end
   return unpack(codes)
end

--- utf8.codepoint(text, [first], [last]): The codes of the characters that start between two bytes.
function utf8.codepoint(text, first, last)
   first, last = span(#text, first or 1, last or first or 1)
   return utf8.byte(text:sub(first, last) .. (first <= last and text:match('^[\128-\191]*', last + 1) or ''), 1, -1)
end

function utf8.reverse(text)
   local list, reversed = characters(text), {}
   for i = #list, 1, -1 do
      reversed[#reversed + 1] = list[i]
   end
   return table.concat(reversed)
end

--- utf8.offset(text, n, [byte]): The byte at which the nth character from that one starts.
function utf8.offset(text, n, at)
   at = at and (at < 0 and #text + at + 1 or at) or n >= 0 and 1 or #text + 1
   local function skip(step)
      while at > 1 and text:find('^[\128-\191]', at) do
         at = at + step
      end
   end
   skip(-1)
   for _ = n > 0 and 2 or 1, math.abs(n) do
      at = at + (n > 0 and 1 or -1)
      if at < 1 or at > #text + 1 then return nil end
      skip(n > 0 and 1 or -1)
   end
   return at
end

local function characterAt(text, at)
   if at and at <= #text then return at, codeOf(text:match(CHARACTER, at)) end
end

--- utf8.next(text, [byte], [count]): The byte and the code of the first character, or of one that far on.
function utf8.next(text, at, count)
   count = count or at and 1 or 0
   return characterAt(text, utf8.offset(text, count >= 0 and count + 1 or count, at or 1))
end

function utf8.charpos(text, first, second)
   if second then return utf8.next(text, first, second) end
   return characterAt(text, utf8.offset(text, first == 0 and 1 or first or 1))
end

function utf8.codes(text)
   return function(_, at) return utf8.next(text, at) end, text, nil
end

function utf8.insert(text, at, piece)
   if not piece then return text .. at end
   return at == 0 and text .. piece or utf8.sub(text, 1, at - 1) .. piece .. utf8.sub(text, at)
end

function utf8.remove(text, first, last)
   first, last = span(utf8.len(text), first or -1, last or -1)
   return first > last and text or utf8.sub(text, 1, first - 1) .. utf8.sub(text, last + 1)
end

function utf8.escape(text)
   return (
      text:gsub('%%(.?)({?%x*}?)', function(first, rest)
         local digits, after = (first .. rest):match(first == 'x' and '^x{?(%x+)}?(.*)' or '^u?{?(%d+)}?(.*)')
         return digits and encoded(tonumber(digits, first == 'x' and 16 or 10)) .. after or first .. rest
      end)
   )
end

for name, how in pairs { lower = 'lower', upper = 'upper', title = 'title', fold = 'casefold' } do
   utf8[name] = function(text)
      if type(text) == 'number' then return codeOf(service.change_case(encoded(text), how)) end
      return service.change_case(text, how)
   end
end

function utf8.ncasecmp(a, b)
   a, b = utf8.fold(a), utf8.fold(b)
   return a < b and -1 or a > b and 1 or 0
end

function utf8.width(text) return service.width(type(text) == 'number' and encoded(text) or text) end

function utf8.find(...)
   local found = service.find(...)
   if found then return unpack(found) end
   return nil
end

function utf8.match(text, pattern, start)
   local found = service.find(text, pattern, start)
   if found and found[3] then return unpack(found, 3) end
   return found and utf8.sub(text, found[1], found[2])
end

local function captures(match) return unpack(match, math.min(#match, 3)) end

function utf8.gmatch(text, pattern)
   local matches, i = service.matches(text, pattern, false), 0
   return function()
      i = i + 1
      if i < #matches then return captures(matches[i]) end
   end
end

local function substitute(match, replacement)
   if type(replacement) == 'table' then return replacement[captures(match)] end
   if type(replacement) == 'function' then return replacement(captures(match)) end
   return string.gsub(replacement, '%%(.)', function(letter)
      if not letter:find('%d') then return letter end
      return letter == '0' and match[2] or select(tonumber(letter), captures(match)) or error('invalid capture index')
   end)
end

function utf8.gsub(text, pattern, replacement, most)
   local matches, parts = service.matches(text, pattern, true), {}
   most = math.max(math.min(most or math.huge, #matches - 1), 0)
   for i, match in ipairs(matches) do
      parts[i] = match[1] .. (i <= most and substitute(match, replacement) or match[2] or '')
   end
   return table.concat(parts), most
end

return utf8
