-- NumPy's compiled loops, called with addresses and steps in bytes. `bridge/shortcuts/native.py` finds them.

local ffi = require 'ffi'
local base = require 'threpl.fast.base'
local records = require 'threpl.records'
local service = require('threpl.call').service('bridge.shortcuts.native')
local types = require 'threpl.types'

local native = {}

local cast = ffi.cast

--- A function pointer. In the prototype, N is an integer as wide as an address.
function native.pointer(prototype, address) return address and cast((prototype:gsub('N', 'intptr_t')), address) end

local PROTOTYPES = {
   copyswapn = 'void (*)(N, N, N, N, N, int, N)',
   fillwithscalar = 'int (*)(N, N, N, N)',
   argmax = 'int (*)(N, N, N, N)',
   argmin = 'int (*)(N, N, N, N)',
   stable_argsort = 'int (*)(N, N, N, N)',
   dot = 'void (*)(N, N, N, N, N, N, N)',
}

--- One of the functions that NumPy has for each element type.
function native.arrayFunction(name, code) return native.pointer(PROTOTYPES[name], service.array_function(name, code)) end

--- Longer runs are cut into blocks of this many elements, so that temporaries stay in the cache.
native.BLOCK = 2048
native.spacing = 8 * native.BLOCK + 320 -- not whole pages, which would compete for the same lines of the cache
local MOST_TEMPORARIES = 12

-- Temporaries are at `blocks + k * spacing`, from k = 1. Single values are in the 8-byte `cells`, seen through `as`.
local memory = base.resize(nil, types.BYTE, false, 1, (MOST_TEMPORARIES + 2) * native.spacing, 1, 1, 1, 1)
local blocks = base.start(memory) + -base.start(memory) % 64
local as = {}
native.memory, native.blocks, native.cells, native.as = memory, blocks, blocks, as
for name in ('uint8 int8 uint16 int16 uint32 int32 uint64 int64'):gmatch('%S+') do
   as[name] = cast(name .. '_t*', native.cells)
end
as.bool, as.float32, as.float64 = as.uint8, cast('float*', native.cells), cast('double*', native.cells)

--- A pointer to the first cell, as an element of this type.
function native.cell(code) return (cast(records.elements[code] .. '*', native.cells)) end

--- By width, a type of pointer that moves elements without looking at them.
native.RAW = { ffi.typeof(as.int8), ffi.typeof(as.int16), false, ffi.typeof(as.int32), [8] = ffi.typeof(as.int64) }

local LOOP = ffi.typeof('void (*)(intptr_t*, intptr_t*, intptr_t*, intptr_t)')
local places, length, steps = ffi.new('intptr_t[4]'), ffi.new('intptr_t[1]'), ffi.new('intptr_t[4]')

-- Each gives `f(n, address, step, ...)` for a ufunc with that many operands, of which the result is the last.
function native.loop2(address, data)
   local loop = cast(LOOP, address)
   return function(n, a, s, b, t)
      length[0], places[0], places[1], steps[0], steps[1] = n, a, b, s, t
      loop(places, length, steps, data)
   end
end

function native.loop3(address, data)
   local loop = cast(LOOP, address)
   return function(n, a, s, b, t, c, u)
      length[0], places[0], places[1], places[2], steps[0], steps[1], steps[2] = n, a, b, c, s, t, u
      loop(places, length, steps, data)
   end
end

function native.loop4(address, data)
   local loop = native.loop3(address, data)
   return function(n, a, s, b, t, c, u, d, v)
      places[3], steps[3] = d, v
      loop(n, a, s, b, t, c, u)
   end
end

--- The loop of a ufunc on two operands of one type, or nil.
function native.binary(name, code)
   local address, data = service.loop_of(name, code)
   return address and native.loop3(address, data)
end

--- `f(address, n)`, which reduces contiguous elements by a ufunc; or nil.
function native.reducer(name, code)
   local loop, move = native.binary(name, code), native.mover(types.widths[code])
   local width, cell, cells = types.widths[code], native.cell(code), native.cells
   return loop
      and function(from, n)
         if name == 'add' then
            cell[0] = 0
         else
            move(1, from, width, cells, width)
         end
         loop(n, cells, 0, from, width, cells, 0)
         return base.read(cell, 0, code)
      end
end

local CODE_OF_WIDTH = { 2, 3, false, 4, [8] = 5 }

--- `f(n, from, step, to, step)`, which copies.
function native.mover(width)
   local copy = native.arrayFunction('copyswapn', CODE_OF_WIDTH[width])
   local fill = native.arrayFunction('fillwithscalar', CODE_OF_WIDTH[width])
   return function(n, from, step, to, toStep)
      if step == 0 and toStep == width then
         fill(to, n, from, 0)
      else
         copy(to, toStep, from, step, n, 0, 0)
      end
   end
end

local function converter(fromName, fromWidth, toName, toWidth)
   local Source, Target = ffi.typeof(as[fromName]), ffi.typeof(as[toName])
   local code = fromName == 'float32' and types.FLOAT or fromName == 'float64' and types.DOUBLE
   local isWhole = not toName:find('float')
   local bound = code and isWhole and 2 ^ (toWidth == 8 and 63 or 31)
   local function converted(source, i)
      local value = code and base.read(source, i, code) or isWhole and source[i] or tonumber(source[i])
      return bound and (value ~= value or math.abs(value) >= bound) and -bound or value -- as on x86
   end
   return function(n, from, step, to, toStep)
      local source, target = cast(Source, from), cast(Target, to)
      if step == fromWidth and toStep == toWidth then
         for i = 0, n - 1 do
            target[i] = converted(source, i)
         end
      else
         for i = 0, n - 1 do
            target[i * toStep / toWidth] = converted(source, i * step / fromWidth)
         end
      end
   end
end

--- The same between two types, which have NumPy's names. It is a loop in Lua, since NumPy does not publish its casts.
function native.converter(...) return base.own(converter)(...) end

return native
