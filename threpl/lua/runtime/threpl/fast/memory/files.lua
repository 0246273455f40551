-- Routines that read and write a little at a time, in a file's window. The service `files` moves the window.

local ffi = require 'ffi'
local numbers = require 'threpl.fast.memory.numbers'
local service = require('threpl.call').service('files')
local types = require 'threpl.types'

local files = { isDirect = true }

local Window = ffi.typeof('struct { int32_t at, readable, writable, isText; char bytes[0]; }*')
local FORMATS = { float = '%.9g\n', double = '%.17g\n' }
local LONGEST_NUMERAL = 32

--- How each type lies in a file, by its name.
local encodings = {}
for code, record in ipairs(types.all) do
   encodings[record.name] = types.isNumber[code]
      and {
         code = code,
         width = record.width,
         isFloat = record.isFloat,
         Pointer = ffi.typeof(record.cType .. '*'),
         format = FORMATS[record.cType] or '%d\n',
         pattern = record.isFloat and '^[-.%de+]+\n' or '^%-?%d+\n',
      }
end

local windows = setmetatable({}, {
   __mode = 'k',
   __index = function(known, file)
      known[file] = ffi.cast(Window, service.window(file))
      return known[file]
   end,
})

--- In text, Bytes and Chars are characters, and not numerals.
local function isCharacter(window, encoding) return window.isText == 1 and encoding.width == 1 end

local function readNumeral(window, encoding)
   local length = math.min(window.readable - window.at, LONGEST_NUMERAL)
   local text = ffi.string(window.bytes + window.at, length):match(encoding.pattern)
   local number = text and tonumber(text)
   local value = number and numbers.asElement(number, encoding.code)
   if not value then return nil end
   window.at = window.at + #text
   if encoding.isFloat then return value end
   return value + 0 -- an integer has no -0
end

function files.read(file, name, wanted)
   local window, encoding = windows[file], encodings[name]
   if wanted or not encoding or isCharacter(window, encoding) then return nil end
   if window.at + encoding.width > window.readable then return nil end
   if window.isText == 1 then return readNumeral(window, encoding) end
   local from = ffi.cast(encoding.Pointer, window.bytes + window.at)
   window.at = window.at + encoding.width
   return numbers.read(from, 0, encoding.code)
end

function files.writeString(file, text)
   local window = windows[file]
   if type(text) ~= 'string' or window.at + #text >= window.writable then return nil end
   ffi.copy(window.bytes + window.at, text, #text)
   window.at = window.at + #text
   return #text
end

function files.write(file, name, number)
   local window, encoding = windows[file], encodings[name]
   if not encoding or isCharacter(window, encoding) then return nil end
   if window.at + encoding.width > window.writable then return nil end
   local value = numbers.fits(number, encoding.code) and numbers.asElement(number, encoding.code)
   if not value then return nil end
   if window.isText == 1 then return files.writeString(file, string.format(encoding.format, value)) ~= nil end
   ffi.cast(encoding.Pointer, window.bytes + window.at)[0] = value
   window.at = window.at + encoding.width
   return true
end

return files
