-- Routines that read and write a little at a time, in a file's window. The service `files` moves the window.

local ffi = require 'ffi'
local base = require 'threpl.fast.base'
local elements = require('threpl.records').elements
local service = require('threpl.call').service('files')
local types = require 'threpl.types'

local files = { isDirect = true }

local Window = ffi.typeof('struct { int32_t at, readable, writable, isText; char bytes[0]; }*')
local codes, pointers, FORMATS = {}, {}, { [types.FLOAT] = '%.9g\n', [types.DOUBLE] = '%.17g\n' }
for code, name in ipairs(types.names) do
   codes[name], pointers[name] = code, ffi.typeof(elements[code] .. '*')
end

local windows = setmetatable({}, {
   __mode = 'k',
   __index = function(known, file)
      known[file] = ffi.cast(Window, service.window(file))
      return known[file]
   end,
})

function files.read(file, name, wanted)
   local window, code = windows[file], codes[name]
   local from, left, width = window.bytes + window.at, window.readable - window.at, types.widths[code]
   if wanted or left < width or window.isText == 1 and width == 1 then return nil end
   if window.isText == 0 then
      window.at = window.at + width
      return base.read(ffi.cast(pointers[name], from), 0, code)
   end
   local text = ffi.string(from, math.min(left, 32)):match(code < types.FLOAT and '^%-?%d+\n' or '^[-.%de+]+\n')
   local value = text and tonumber(text) and base.element(tonumber(text), code)
   if value then window.at = window.at + #text end
   return value and (code < types.FLOAT and value + 0 or value)
end

function files.writeString(file, text)
   local window = windows[file]
   if type(text) ~= 'string' or window.at + #text >= window.writable then return nil end
   ffi.copy(window.bytes + window.at, text, #text)
   window.at = window.at + #text
   return #text
end

function files.write(file, name, value)
   local window, code, width = windows[file], codes[name], types.widths[codes[name]]
   value = base.fits(value, code) and window.at + width <= window.writable and base.element(value, code)
   if not value or window.isText == 1 and width == 1 then return nil end
   if window.isText == 1 then return files.writeString(file, string.format(FORMATS[code] or '%d\n', value)) and true end
   ffi.cast(pointers[name], window.bytes + window.at)[0], window.at = value, window.at + width
   return true
end

return files
