-- Lua's numbers as elements, and elements as Lua's numbers.

local ffi = require 'ffi'
local rawtype = require('threpl.call').handles.rawtype
local types = require 'threpl.types'

local numbers = {}

local band, cast, floor = bit.band, ffi.cast, math.floor
local WORDS, UPPER_WORD = ffi.typeof('const int32_t*'), ffi.abi('le') and 1 or 0

-- By code. `FLOAT_BITS` is 0 for an integer type. A type that the FFI cannot read has an empty range.
local FLOAT_BITS, LOWEST, HIGHEST = {}, {}, {}
for code, record in ipairs(types.all) do
   if not types.isNumber[code] then
      FLOAT_BITS[code], LOWEST[code], HIGHEST[code] = 0, 1, 0
   elseif record.isFloat then
      FLOAT_BITS[code], LOWEST[code], HIGHEST[code] = 8 * record.width, -math.huge, math.huge
   else
      FLOAT_BITS[code], LOWEST[code], HIGHEST[code] =
         0, math.max(record.lowest, -2 ^ 53), math.min(record.highest, 2 ^ 53)
   end
end

--- Whether the FFI stores `value` in this type as the core would. It wraps differently.
function numbers.fits(value, code)
   if rawtype(value) ~= 'number' then return false end
   return FLOAT_BITS[code] ~= 0 or (value >= LOWEST[code] and value <= HIGHEST[code])
end

local single = ffi.new('float[1]')

--- A number as an element of this type holds it; or false.
function numbers.asElement(value, code)
   if FLOAT_BITS[code] == 64 then return value end
   if FLOAT_BITS[code] == 0 then return numbers.fits(value, code) and floor(value) == value and value end
   single[0] = value
   return single[0]
end

--- No element may be read any other way. LuaJIT keeps its other values in the spare bits of NaNs, and its FFI does not
--- clean what it loads: a NaN from a file could arrive as nil, or as a wild pointer. So the bits are looked at first.
function numbers.read(data, cell, code)
   local bits = FLOAT_BITS[code]
   if bits == 0 then return (tonumber(data[cell])) end
   local words = cast(WORDS, data)
   if bits == 32 then
      if band(words[cell], 0x7fffffff) > 0x7f800000 then return 0 / 0 end
   elseif band(words[2 * cell + UPPER_WORD], 0x7fffffff) > 0x7ff00000 then
      return 0 / 0
   end
   return data[cell]
end

return numbers
