-- Lua 5.2's bitwise operations, whose results are from 0 to 2^32 - 1.

local bit32 = {}
rawset(_G, 'bit32', bit32)

local SPAN = 2 ^ 32

local function whole(x) return math.floor(tonumber(x) or error('number expected, got ' .. type(x))) end
local function unsigned(x) return whole(x) % SPAN end

for name, start in pairs { band = -1, bor = 0, bxor = 0 } do
   bit32[name] = function(...)
      local result = start
      for i = 1, select('#', ...) do
         result = bit[name](result, unsigned((select(i, ...))))
      end
      return result % SPAN
   end
end

function bit32.btest(...) return bit32.band(...) ~= 0 end
function bit32.bnot(x) return SPAN - 1 - unsigned(x) end
function bit32.lrotate(x, by) return bit.rol(unsigned(x), whole(by) % 32) % SPAN end
function bit32.rrotate(x, by) return bit32.lrotate(x, -whole(by)) end
function bit32.lshift(x, by) return math.abs(whole(by)) >= 32 and 0 or unsigned(unsigned(x) * 2 ^ whole(by)) end
function bit32.rshift(x, by) return bit32.lshift(x, -whole(by)) end

function bit32.arshift(x, by)
   if whole(by) < 0 then return bit32.rshift(x, by) end
   return bit.arshift(unsigned(x), math.min(whole(by), 31)) % SPAN
end

local function mask(field, width)
   width = width or 1
   if field < 0 or width < 1 or field + width > 32 then error('trying to access non-existent bits') end
   return (2 ^ width - 1) * 2 ^ field
end

function bit32.extract(x, field, width) return bit32.band(x, mask(field, width)) / 2 ^ field end

function bit32.replace(x, value, field, width)
   local chosen = mask(field, width)
   return bit32.band(x, bit32.bnot(chosen)) + bit32.band(bit32.lshift(value, field), chosen)
end

return bit32
