-- xlua's ways to write durations and tables.

local colors = require 'sys.colors'

local text = {}

local UNITS = { { 'D', 86400 }, { 'h', 3600 }, { 'm', 60 }, { 's', 1 } }
local WIDEST_VALUE = 40

function text.duration(seconds)
   local parts = {}
   local function add(count, unit)
      if count > 0 and #parts < 2 then parts[#parts + 1] = count .. unit end
   end
   for _, unit in ipairs(UNITS) do
      local count = math.floor(seconds / unit[2])
      add(count, unit[1])
      seconds = seconds - count * unit[2]
   end
   add(math.floor(seconds * 1000), 'ms')
   return parts[1] and table.concat(parts) or '0ms'
end

local function literal(value, open)
   if type(value) == 'table' then return text.source(value, false, open) end
   if type(value) ~= 'string' then return tostring(value) end
   local quote = value:find('"') and not value:find("'") and "'" or '"'
   return quote .. value:gsub('[\\' .. quote .. ']', '\\%0'):gsub('\n', '\\n') .. quote
end

function text.source(source, onLines, open)
   open = open or {}
   if open[source] then error('table2string: the table contains itself') end
   open[source] = true
   local entries, listed = {}, {}
   for position, value in ipairs(source) do
      entries[position], listed[position] = literal(value, open), true
   end
   for key, value in pairs(source) do
      if not listed[key] then
         local label = type(key) == 'string' and key:match('^[%a_][%w_]*$') or '[' .. literal(key, open) .. ']'
         entries[#entries + 1] = label .. (onLines and ' : ' or '=') .. literal(value, open)
      end
   end
   open[source] = nil
   return onLines and '{\n   ' .. table.concat(entries, '\n   ') .. '\n}' or '{' .. table.concat(entries, ',') .. '}'
end

local function glimpse(value)
   if type(value) == 'userdata' then return '<userdata>' end
   local line = tostring(value):gsub('\n', '\\n')
   return #line > WIDEST_VALUE and line:sub(1, WIDEST_VALUE) .. colors.none .. ' ... ' or line
end

local function shallow(object)
   if type(object) ~= 'table' then return tostring(object) end
   local class = getmetatable(object)
   if type(class) == 'table' and class.__tostring__ then return class.__tostring__(object) end
   local title, entries = tostring(object), {}
   for key, value in pairs(object) do
      entries[#entries + 1] = '[' .. tostring(key) .. '] = ' .. glimpse(value)
   end
   if title:find('table: ') then
      title = ''
   else
      title = type(object.usage) == 'string' and object.usage .. '\n\nFIELDS:\n' or title .. ':\n'
   end
   return title .. '{' .. table.concat(entries, ',\n ') .. '}'
end

function text.print(first, ...)
   if select('#', ...) == 0 then
      io.write(shallow(first), '\n')
   else
      io.write(shallow(first), '    ')
      print(...)
   end
end

return text
