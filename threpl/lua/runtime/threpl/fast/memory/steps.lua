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

local cast, copy = ffi.cast, ffi.copy
local LOOP, CAST, GATHER, SCATTER, SCATTER_ADD, TALLY, EXPECT = 0, 1, 2, 3, 4, 5, 6
local WORKSPACE, CONSTANTS = 0, 1
local WORKSPACE_BYTES, CACHE_LINE, MOST_BASES = 2 ^ 21, 64, 70

local Step = ffi.typeof [[struct {
   int64_t kind, routine, data, rows, bases[4], starts[4], skips[4], sizes[4], strides[9];
}]]
local Loop = ffi.typeof('void (*)(int64_t*, const int64_t*, const int64_t*, int64_t)')
local Table, Bytes, Address = ffi.typeof('const int32_t*'), ffi.typeof('const uint8_t*'), ffi.typeof('intptr_t')
local STEP_BYTES = ffi.sizeof(Step)

-- Each step is copied here to be run. A pointer into the list would be boxed anew at every branch.
local step = Step()
local sizes, strides = step.sizes, step.strides

--- The addresses that steps count from. The caller sets that of the result, and those of its arguments after it.
local bases, places = ffi.new('int64_t[?]', MOST_BASES), ffi.new('int64_t[4]')
steps.bases, steps.RESULT = bases, 2

steps.workspace = handles.makeStorage(records.allocate(types.BYTE, WORKSPACE_BYTES + CACHE_LINE))
local unaligned = records.bySlot[steps.workspace._slot].address
bases[WORKSPACE] = unaligned + -unaligned % CACHE_LINE

local MOVER = [[
   return function(count)
      local from, to, cells = cast(Source, places[0]), cast(Target, places[1]), cast(Table, places[2])
      for i = 0, count - 1 do $statement end
   end]]

local function mover(statement, Source, Target)
   local scope =
      { cast = cast, read = read, places = places, Table = Table, Source = Source, Target = Target or Source }
   return compiling.run(MOVER, { statement = statement }, scope)
end

-- By the width of an element. Each has a loop of its own.
local gathers, scatters, adders, talliers = {}, {}, {}, {}
for _, width in ipairs { 1, 2, 4, 8 } do
   gathers[width] = mover('to[i] = from[cells[i]]', native.RAW[width])
   scatters[width] = mover('to[cells[i]] = from[i]', native.RAW[width])
end
for _, code in ipairs { types.FLOAT, types.DOUBLE } do
   local width, Reals = types.widths[code], ffi.typeof(types.all[code].cType .. '*')
   adders[width] = mover(string.format('to[cells[i]] = read(to, cells[i], %d) + read(from, i, %d)', code, code), Reals)
   -- An earlier step has checked that there is no NaN to read.
   talliers[width] = mover('to[cells[i]] = to[cells[i]] + from[i]', Reals, ffi.typeof('double*'))
end

local NAMES = { 'bool', 'uint8', 'int8', 'int16', 'int32', 'int64', 'float32', 'float64' }
local WIDTHS = { 1, 1, 1, 2, 4, 8, 4, 8 }
local converters = {}

local function convert(count, from, to)
   local pair = from * #NAMES + to + 0.5 -- sparse whole keys would stop LuaJIT compiling the look-up
   if not converters[pair] then
      converters[pair] = native.converter(NAMES[from], WIDTHS[from], NAMES[to], WIDTHS[to])
   end
   converters[pair](count, tonumber(places[0]), WIDTHS[from], tonumber(places[1]), WIDTHS[to])
end

local function locate(row)
   places[0] = bases[step.bases[0]] + step.starts[0] + row * step.skips[0]
   places[1] = bases[step.bases[1]] + step.starts[1] + row * step.skips[1]
   places[2] = bases[step.bases[2]] + step.starts[2] + row * step.skips[2]
   places[3] = bases[step.bases[3]] + step.starts[3] + row * step.skips[3]
end

local function runLoop() cast(Loop, step.routine)(places, sizes, strides, step.data) end

local function runOtherRows()
   for row = 1, tonumber(step.rows) - 1 do
      locate(row) -- anew, since some loops move the pointers that they are given
      runLoop()
   end
end

local function size(number) return (tonumber(sizes[number - 1])) end

--- Whether the steps ran to their end. If not, they have written nothing that the call would not write anew.
function steps.run(program)
   local list = program.steps
   bases[CONSTANTS] = cast(Address, cast(Bytes, program.constants))
   for start = 0, #list - 1, STEP_BYTES do
      copy(step, cast(Bytes, list) + start, STEP_BYTES)
      locate(0)
      local kind = tonumber(step.kind)
      if kind == LOOP then
         runLoop()
         if step.rows > 1 then runOtherRows() end
      elseif kind == CAST then
         convert(size(1), size(2), size(3))
      elseif kind == GATHER then
         gathers[size(2)](size(1))
      elseif kind == SCATTER then
         scatters[size(2)](size(1))
      elseif kind == SCATTER_ADD then
         adders[size(2)](size(1))
      elseif kind == TALLY then
         talliers[size(2)](size(1))
      elseif kind == EXPECT then
         if cast(Bytes, places[0])[0] ~= size(1) then return false end
      else
         local distance = tonumber(places[1] - places[0])
         if math.max(distance - size(1), -distance - size(2)) < 0 then return false end -- they are not apart
      end
   end
   return true
end

return steps
