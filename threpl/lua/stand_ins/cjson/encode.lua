-- Writes JSON, byte for byte as Lua CJSON does.

local null = require 'cjson.null'

local byte, find, format, gsub, huge = string.byte, string.find, string.format, string.gsub, math.huge

local UNSAFE = '[%z\1-\31\127"\\/]' -- not %c, which depends on the locale
local ESCAPES = {
   ['"'] = '\\"',
   ['\\'] = '\\\\',
   ['/'] = '\\/',
   ['\127'] = '\\u007f',
   ['\b'] = '\\b',
   ['\f'] = '\\f',
   ['\n'] = '\\n',
   ['\r'] = '\\r',
   ['\t'] = '\\t',
}
for code = 0, 31 do
   ESCAPES[string.char(code)] = ESCAPES[string.char(code)] or format('\\u%04x', code)
end

local function refuse(value, reason) error(format('Cannot serialise %s: %s', type(value), reason)) end

local function isUnsafe(text) return find(text, UNSAFE) end

-- LuaJIT compiles loops over bytes, but not patterns.
if jit then
   local unsafe = {}
   for code = 0, 255 do
      unsafe[code] = ESCAPES[string.char(code)] ~= nil
   end
   function isUnsafe(text)
      for i = 1, #text do
         if unsafe[byte(text, i)] then return true end
      end
   end
end

local function escaped(text) return isUnsafe(text) and gsub(text, UNSAFE, ESCAPES) or text end

--- The length of a table that is to be an array, or nil for an object.
local function arrayLength(source, settings)
   local length, count = 0, 0
   for key in pairs(source) do
      if type(key) ~= 'number' or key < 1 or key % 1 ~= 0 then return nil end
      count = count + 1
      if key > length then length = key end
   end
   if settings.ratio > 0 and length > count * settings.ratio and length > settings.safeLength then
      if settings.convertsSparse then return nil end
      refuse(source, 'excessively sparse array (cjson.encode_sparse_array(true) writes it as an object)')
   end
   return length > 0 and length or nil
end

return function(root, settings)
   local out, used, template = {}, 0, '%.' .. settings.precision .. 'g'
   local labels = {} -- records repeat their keys
   -- A plain number is cheaper than its text, and table.concat writes it with 14 digits too.
   local keepsNumbers = settings.precision == 14

   local function numeral(number)
      if number > -huge and number < huge then return keepsNumbers and number or format(template, number) end
      if not settings.writesInvalid then refuse(number, 'must not be NaN or Inf') end
      return settings.writesInvalid == 'null' and 'null' or number ~= number and 'nan' or number > 0 and 'inf' or '-inf'
   end

   local function labelOf(key)
      if type(key) == 'number' then return '"' .. numeral(key) .. '":' end
      if type(key) ~= 'string' then refuse(key, 'table key must be a number or string') end
      labels[key] = '"' .. escaped(key) .. '":'
      return labels[key]
   end

   local write

   local function writeTable(source, depth)
      if depth > settings.writeDepth then error(format('Cannot serialise, excessive nesting (%d)', depth)) end
      local length, opening = arrayLength(source, settings), used + 1
      -- Each entry follows a comma, and the first comma then becomes the bracket.
      if length then
         for i = 1, length do
            used = used + 1
            out[used] = ','
            write(rawget(source, i), depth)
         end
      else
         for key, value in pairs(source) do
            used = used + 2
            out[used - 1], out[used] = ',', labels[key] or labelOf(key)
            write(value, depth)
         end
      end
      used = math.max(used, opening) + 1
      out[opening], out[used] = length and '[' or '{', length and ']' or '}'
   end

   function write(value, depth)
      local kind, text = type(value), 'null'
      if kind == 'table' then
         return writeTable(value, depth + 1)
      elseif kind == 'number' then
         text = numeral(value)
      elseif kind == 'string' then
         text = '"' .. escaped(value) .. '"'
      elseif kind == 'boolean' then
         text = value and 'true' or 'false'
      elseif value ~= nil and not rawequal(value, null) then
         local torch = require 'torch'
         local cure = (torch.isTensor(value) or torch.isStorage(value)) and ' (convert it with :totable())' or ''
         refuse(value, 'type not supported' .. cure)
      end
      used = used + 1
      out[used] = text
   end

   write(root, 0)
   return table.concat(out)
end
