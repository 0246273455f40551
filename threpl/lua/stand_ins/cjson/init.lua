-- The `cjson` package: JSON to Lua values and back.

local decode = require 'cjson.decode'
local encode = require 'cjson.encode'
local null = require 'cjson.null'

local SWITCHES = { [true] = true, [false] = false, on = true, off = false }

local function switch(value)
   if SWITCHES[value] == nil then error(("invalid option '%s': expected true or false"):format(tostring(value))) end
   return SWITCHES[value]
end

local function switchOrNull(value) return value == 'null' and value or switch(value) end

local function between(low, high)
   return function(value)
      local number = tonumber(value)
      if number and number >= low and number <= high then return math.floor(number) end
      error(('expected integer between %d and %d, got %s'):format(low, high, tostring(value)))
   end
end

local count, depth = between(0, 2 ^ 31 - 1), between(1, 2 ^ 31 - 1)

-- For each setting's function, its arguments as {name, default, check}.
local SETTINGS = {
   decode_invalid_numbers = { { 'readsInvalid', true, switch } },
   decode_max_depth = { { 'readDepth', 1000, depth } },
   encode_invalid_numbers = { { 'writesInvalid', false, switchOrNull } },
   encode_keep_buffer = { { 'keepsBuffer', true, switch } },
   encode_max_depth = { { 'writeDepth', 1000, depth } },
   encode_number_precision = { { 'precision', 14, between(1, 17) } },
   encode_sparse_array = { { 'convertsSparse', false, switch }, { 'ratio', 2, count }, { 'safeLength', 10, count } },
}

--- A function that changes the settings for which it is given a value, and gives them all.
local function accessor(settings, fields)
   for _, field in ipairs(fields) do
      settings[field[1]] = field[2]
   end
   return function(...)
      local values = { ... }
      for i, field in ipairs(fields) do
         if values[i] ~= nil then settings[field[1]] = field[3](values[i]) end
         values[i] = settings[field[1]]
      end
      return unpack(values, 1, #fields)
   end
end

local function new()
   local cjson, settings = { _NAME = 'cjson', _VERSION = '2.1.0' }, {}
   for name, fields in pairs(SETTINGS) do
      cjson[name] = accessor(settings, fields)
   end

   --- The value that stands for JSON's null.
   cjson.null = null

   --- A copy of the package with settings of its own.
   cjson.new = new

   --- The value that JSON text describes.
   function cjson.decode(text) return decode(text, settings) end

   --- A value as JSON text.
   function cjson.encode(value) return encode(value, settings) end

   return cjson
end

return new()
