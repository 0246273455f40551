-- Calling a function on every element: `apply`, `map` and `map2`.

local access = require 'threpl.fast.memory.access'
local alias = require('threpl.fast.geometry.draft').alias
local bySlot = require('threpl.records').bySlot
local call = require 'threpl.call'
local compiling = require 'threpl.fast.compiling'
local numbers = require 'threpl.fast.memory.numbers'

local walks = { needsNumbers = true }

local floor, handles, setCell = math.floor, call.handles, call.operations.Storage.assign
local LONG_WALK = 500

--- The storage cell of element k, both from 0.
local function cellOf(x, k)
   if x._gaps == 0 then return x._offset + k end
   local k1 = floor(k / (x._count / x._n1))
   if x._rank <= 2 then return x._offset + k1 * x._s1 + (k - k1 * x._n2) * x._s2 end
   local k2 = floor(k / (x._n3 * x._n4 * x._n5))
   local k3 = floor(k / (x._n4 * x._n5))
   local k4 = floor(k / x._n5)
   return x._offset
      + k1 * x._s1
      + (k2 - k1 * x._n2) * x._s2
      + (k3 - k2 * x._n3) * x._s3
      + (k4 - k3 * x._n4) * x._s4
      + (k - k4 * x._n5) * x._s5
end

--- x's record, once it is sure to have this cell still: the callback may have shrunk it.
local function recordWith(x, cell)
   local record = bySlot[x._slot]
   if cell >= record.size then error('tensor out of bounds of its storage, which has shrunk') end
   return record
end

local function element(x, cell) return numbers.read(recordWith(x, cell).data, cell, x._code) end

--- For a numeral, or a number that must wrap.
local function storeThroughPython(x, cell, value)
   local number = not handles.classOf(value) and tonumber(value)
   if not number then error('given function should return a number or nil') end
   setCell(handles.makeStorage(recordWith(x, cell)), cell + 1, number)
end

local function walk(f, x, y, z)
   for k = 0, x._count - 1 do
      local cell = cellOf(x, k)
      local value = element(x, cell)
      if z then
         value = f(value, element(y, cellOf(y, k)), element(z, cellOf(z, k)))
      elseif y then
         value = f(value, element(y, cellOf(y, k)))
      else
         value = f(value)
      end
      if numbers.fits(value, x._code) then
         recordWith(x, cell).data[cell] = value
      elseif value then
         storeThroughPython(x, cell, value)
      end
   end
   return true
end

-- LuaJIT compiles for one closure, until it has seen this many of the same function.
local MOST_CLOSURES = 3

local function isAbsentOrPairs(y, x) return not y or access.pairsWith(y, x) end

function walks.visit()
   local byCallback = {}
   --- A long walk gets a loop that only its callback runs in.
   local function walkFor(f)
      local where = require('jit.util').funcinfo(f).loc or ''
      local known = byCallback[where] or { closures = 0 }
      if known.closures < MOST_CLOSURES and known.f ~= f then
         known = { closures = known.closures + 1, walk = compiling.copyOf(walk), f = f }
         byCallback[where] = known
      end
      return known.walk
   end
   return function(f, x, y, z)
      if not (access.address(x) and isAbsentOrPairs(y, x) and isAbsentOrPairs(z, x)) then return nil end
      local run = x._count < LONG_WALK and walk or walkFor(f)
      -- The walk has handles of its own, since the callback may resize a tensor, or drop it.
      return run(f, alias(x), y and alias(y), z and alias(z))
   end
end

return walks
