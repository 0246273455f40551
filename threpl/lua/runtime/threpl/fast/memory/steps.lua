-- Running the steps of a recording. `bridge/shortcuts/recording/tape.py` writes them.
--
-- They are data, and not Lua source, so that one set of traces serves any number of recordings.

local ffi = require 'ffi'
local compiling = require 'threpl.fast.compiling'
local handles = require('threpl.call').handles
local native = require 'threpl.fast.memory.native'
local read = require('threpl.fast.memory.numbers').read
local records = require 'threpl.records'
local types = require 'threpl.types'

local steps = {}

local cast = ffi.cast
local LOOP, CAST, GATHER, SCATTER, SCATTER_ADD, EXPECT = 0, 1, 2, 3, 4, 5
local WORKSPACE, CONSTANTS = 0, 1
local WORKSPACE_BYTES, CACHE_LINE, MOST_BASES = 2 ^ 21, 64, 70

local Step = ffi.typeof [[struct {
   int64_t kind, routine, data, rows, bases[4], starts[4], skips[4], sizes[4], strides[9];
}]]
local Steps = ffi.typeof('const $*', Step)
local Loop = ffi.typeof('void (*)(int64_t*, const int64_t*, const int64_t*, int64_t)')
local Table, Flag, Address = ffi.typeof('const int32_t*'), ffi.typeof('const uint8_t*'), ffi.typeof('intptr_t')
local STEP_BYTES = ffi.sizeof(Step)

--- The addresses that steps count from. The caller sets that of the result, and those of its arguments after it.
local bases, places = ffi.new('int64_t[?]', MOST_BASES), ffi.new('int64_t[4]')
steps.bases, steps.RESULT = bases, 2

steps.workspace = handles.makeStorage(records.allocate(types.BYTE, WORKSPACE_BYTES + CACHE_LINE))
local unaligned = records.bySlot[steps.workspace._slot].address
bases[WORKSPACE] = unaligned + -unaligned % CACHE_LINE

local MOVER = [[
   return function(count)
      local from, to, cells = cast(Elements, places[0]), cast(Elements, places[1]), cast(Table, places[2])
      for i = 0, count - 1 do $statement end
   end]]

local function mover(statement, Elements, code)
   local scope = { cast = cast, read = read, places = places, Table = Table, Elements = Elements, code = code or false }
   return compiling.run(MOVER, { statement = statement }, scope)
end

-- By the width of an element. Each has a loop of its own.
local gathers, scatters, adders = {}, {}, {}
for _, width in ipairs { 1, 2, 4, 8 } do
   gathers[width] = mover('to[i] = from[cells[i]]', native.RAW[width])
   scatters[width] = mover('to[cells[i]] = from[i]', native.RAW[width])
end
local ADD = 'to[cells[i]] = read(to, cells[i], code) + read(from, i, code)'
adders[4], adders[8] = mover(ADD, ffi.typeof('float*'), types.FLOAT), mover(ADD, ffi.typeof('double*'), types.DOUBLE)

local NAMES = { 'bool', 'uint8', 'int8', 'int16', 'int32', 'int64', 'float32', 'float64' }
local WIDTHS = { 1, 1, 1, 2, 4, 8, 4, 8 }
local converters = {}

local function convert(count, from, to)
   local pair = from * #NAMES + to + 0.5 -- sparse whole keys would stop LuaJIT compiling the look-up
   if not converters[pair] then
      converters[pair] = native.converter(NAMES[from], WIDTHS[from], NAMES[to], WIDTHS[to])
   end
   converters[pair](count, places[0], WIDTHS[from], places[1], WIDTHS[to])
end

local firstPlaces = ffi.new('int64_t[4]')

local function runRows(step)
   local loop, skips = cast(Loop, step.routine), step.skips
   ffi.copy(firstPlaces, places, 32) -- some loops move the pointers that they are given
   for row = 0, tonumber(step.rows) - 1 do
      places[0], places[1] = firstPlaces[0] + row * skips[0], firstPlaces[1] + row * skips[1]
      places[2], places[3] = firstPlaces[2] + row * skips[2], firstPlaces[3] + row * skips[3]
      loop(places, step.sizes, step.strides, step.data)
   end
end

--- Whether the steps ran to their end. If not, they have written nothing that the call would not write anew.
function steps.run(program)
   local list = cast(Steps, program.steps)
   bases[CONSTANTS] = cast(Address, cast(Flag, program.constants))
   for i = 0, #program.steps / STEP_BYTES - 1 do
      local step = list[i]
      local kind, from, starts, sizes = tonumber(step.kind), step.bases, step.starts, step.sizes
      places[0], places[1] = bases[from[0]] + starts[0], bases[from[1]] + starts[1]
      places[2], places[3] = bases[from[2]] + starts[2], bases[from[3]] + starts[3]
      if kind == LOOP then
         if step.rows == 1 then
            cast(Loop, step.routine)(places, sizes, step.strides, step.data)
         else
            runRows(step)
         end
      elseif kind == CAST then
         convert(tonumber(sizes[0]), tonumber(sizes[1]), tonumber(sizes[2]))
      elseif kind == GATHER then
         gathers[tonumber(sizes[1])](tonumber(sizes[0]))
      elseif kind == SCATTER then
         scatters[tonumber(sizes[1])](tonumber(sizes[0]))
      elseif kind == SCATTER_ADD then
         adders[tonumber(sizes[1])](tonumber(sizes[0]))
      elseif kind == EXPECT then
         if cast(Flag, places[0])[0] ~= sizes[0] then return false end
      elseif math.max(tonumber(places[1] - places[0] - sizes[0]), tonumber(places[0] - places[1] - sizes[1])) < 0 then
         return false -- the two operands are not apart
      end
   end
   return true
end

return steps
