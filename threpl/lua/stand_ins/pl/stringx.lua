-- Penlight's `stringx`: string functions like Python's. They look for plain text, not patterns.

local as = require('pl.containers').as
local utils = require 'pl.utils'
local service = require('threpl.call').service('penlight')

local stringx = {}

local checked = utils.assert_string

for name, characters in pairs {
   isalpha = '%a',
   isdigit = '%d',
   isalnum = '%w',
   isspace = '%s',
   islower = '[%l%s]',
   isupper = '[%u%s]',
} do
   stringx[name] = function(text) return checked(1, text):find('^' .. characters .. '+$') ~= nil end
end

local function hasAffix(text, affixes, atEnd)
   checked(1, text)
   for _, affix in ipairs(type(affixes) == 'table' and affixes or { checked(2, affixes) }) do
      if affix == (atEnd and text:sub(#text - #affix + 1) or text:sub(1, #affix)) then return true end
   end
   return false
end

--- Whether a string starts with a prefix, or with one of a list.
function stringx.startswith(text, prefixes) return hasAffix(text, prefixes, false) end

--- Whether a string ends with a suffix, or with one of a list.
function stringx.endswith(text, suffixes) return hasAffix(text, suffixes, true) end

--- The entries of a list, with `separator` between them.
function stringx.join(separator, list) return table.concat(list, checked(1, separator)) end

--- A List of at most `limit` pieces, between separators or else between runs of spaces.
function stringx.split(text, separator, limit)
   if not separator then return as('List', utils.split(stringx.lstrip(text), nil, false, limit)) end
   if checked(1, text) == '' and separator ~= '' then return as('List', {}) end
   if text == separator then return as('List', { '' }) end -- one piece, where Python has two
   local pieces, start = {}, 1
   while separator ~= '' and #pieces + 1 ~= limit do
      local first, last = text:find(separator, start, true)
      if not first then break end
      pieces[#pieces + 1], start = text:sub(start, first - 1), last + 1
   end
   pieces[#pieces + 1] = text:sub(start)
   return as('List', pieces)
end

--- The pieces between matches of a pattern, as separate values.
function stringx.splitv(text, pattern) return utils.splitv(text, pattern) end

--- A List of lines, which may end in LF, CR or both.
function stringx.splitlines(text, keepEnds) return as('List', service.splitlines(checked(1, text), keepEnds)) end

--- Iterates over the lines of a string.
function stringx.lines(text) return (checked(1, text):sub(-1) == '\n' and text or text .. '\n'):gmatch('(.-)\n') end

--- A string with spaces in the place of its tabs, whose stops are 8 columns apart by default.
function stringx.expandtabs(text, size) return service.expandtabs(checked(1, text), size) end

--- The first position of `part`, within an optional range.
function stringx.lfind(text, part, first, last)
   return (checked(1, text):sub(1, last):find(checked(2, part), first, true))
end

--- The last position of `part`, within an optional range.
function stringx.rfind(text, part, first, last)
   text = checked(1, text):sub(1, last)
   local _, fromEnd = text:sub(first or 1):reverse():find(checked(2, part):reverse(), 1, true)
   return fromEnd and #text - fromEnd + 1
end

--- How often `part` occurs, counting overlaps if asked.
function stringx.count(text, part, overlapping)
   if checked(2, part) == '' then return #checked(1, text) end
   local count, position = 0, stringx.lfind(text, part)
   while position do
      count, position = count + 1, text:find(part, position + (overlapping and 1 or #part), true)
   end
   return count
end

--- A string with `new` in the place of each `old`, or of the first `limit`.
function stringx.replace(text, old, new, limit)
   checked(3, new)
   local pattern = utils.escape(checked(2, old)):gsub('%z', '%%z')
   return (checked(1, text):gsub(pattern, function() return new end, limit))
end

local function padded(text, width, filler, shareBefore)
   local room = math.max(utils.assert_arg(2, width, 'number') - #checked(1, text), 0)
   local before = math.floor(room * shareBefore)
   return (filler or ' '):rep(before) .. text .. (filler or ' '):rep(room - before)
end

--- A string padded on its right to a width.
function stringx.ljust(text, width, filler) return padded(text, width, filler, 0) end

--- A string padded on its left to a width.
function stringx.rjust(text, width, filler) return padded(text, width, filler, 1) end

--- A string padded on both sides to a width.
function stringx.center(text, width, filler) return padded(text, width, filler, 0.5) end

local function allBut(characters)
   if characters == '' then return '.' end
   return characters and '[^' .. utils.escape(characters):gsub('%z', '%%z') .. ']' or '%S'
end

--- A string without its leading spaces, or other given characters.
function stringx.lstrip(text, characters) return checked(1, text):match(allBut(characters) .. '.*') or '' end

--- A string without its trailing spaces, or other given characters.
function stringx.rstrip(text, characters) return checked(1, text):match('^.*' .. allBut(characters)) or '' end

--- A string without spaces, or other given characters, at either end.
function stringx.strip(text, characters) return stringx.rstrip(stringx.lstrip(text, characters), characters) end

local function around(text, separator, position)
   if separator == '' then error("argument 2: '' must be a non-empty string") end
   return text:sub(1, position - 1), separator, text:sub(position + #separator)
end

--- What precedes the first separator, the separator, and the rest.
function stringx.partition(text, separator)
   local position = stringx.lfind(text, separator)
   if not position then return text, '', '' end
   return around(text, separator, position)
end

--- What precedes the last separator, the separator, and the rest.
function stringx.rpartition(text, separator)
   local position = stringx.rfind(text, separator)
   if not position then return '', '', text end
   return around(text, separator, position)
end

--- The character at a position.
function stringx.at(text, position) return checked(1, text):sub(position, position) end

--- A string with each word capitalised.
function stringx.title(text)
   return (checked(1, text):lower():gsub('%S+', function(word) return word:gsub('^.', string.upper) end))
end
stringx.capitalize = stringx.title

--- A string cut to a width with '...', keeping its end if `keepTail`.
function stringx.shorten(text, width, keepTail)
   if #checked(1, text) <= width then return text end
   local dots = ('.'):rep(math.min(width, 3))
   local kept = width - #dots
   return keepTail and dots .. text:sub(#text - kept + 1) or text:sub(1, kept) .. dots
end

--- A string as Lua source: in long brackets if it has several lines or such brackets, else in quotes.
function stringx.quote_string(text)
   local level, closed = -1, checked(1, text) .. ']'
   for start in closed:gmatch('()[][]') do
      local _, signs = closed:match('^([][])(=*)%1', start)
      level = math.max(level, signs and #signs or -1)
   end
   if text:find('\r') or level < 0 and not text:find('\n') then return (('%q'):format(text):gsub('\r', '\\r')) end
   local signs = ('='):rep(level + 1)
   -- Lua drops a line break that follows the opening bracket.
   return '[' .. signs .. '[' .. text:gsub('^\n', '\n\n') .. ']' .. signs .. ']'
end

--- Makes these functions methods of every string, where the name is free.
function stringx.import() utils.import(stringx, _G.string) end

for name, member in pairs(require 'pl.text') do
   stringx[name] = member
end

return stringx
