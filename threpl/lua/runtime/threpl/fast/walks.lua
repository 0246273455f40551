-- Calling a function on every element: `apply`, `map` and `map2`.

local base = require 'threpl.fast.base'
local handles = require('threpl.call').handles
local bySlot = require('threpl.records').bySlot
local types = require 'threpl.types'

local walks = {}

local floor, setCell = math.floor, require('threpl.call').operations.Storage.assign
local LONG_WALK = 500

--- The storage cell of element k, both from 0.
local function cellOf(x, k)
   if x._gaps == 0 then return x._offset + k end
   local k1 = floor(k / (x._count / x._n1))
   if x._rank <= 2 then return x._offset + k1 * x._s1 + (k - k1 * x._n2) * x._s2 end
   local k2, k3, k4 = floor(k / (x._n3 * x._n4 * x._n5)), floor(k / (x._n4 * x._n5)), floor(k / x._n5)
   return x._offset
      + k1 * x._s1
      + (k2 - k1 * x._n2) * x._s2
      + (k3 - k2 * x._n3) * x._s3
      + (k4 - k3 * x._n4) * x._s4
      + (k - k4 * x._n5) * x._s5
end

local function recordWith(x, cell)
   local record = bySlot[x._slot]
   if cell >= record.size then error('tensor out of bounds of its storage, which has shrunk') end
   return record
end

local function element(x, cell) return base.read(recordWith(x, cell).data, cell, x._code) end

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
      if base.fits(value, x._code) then
         recordWith(x, cell).data[cell] = value
      elseif value then
         value = not handles.classOf(value) and tonumber(value) or error('given function should return a number or nil')
         setCell(handles.makeStorage(recordWith(x, cell)), cell + 1, value)
      end
   end
   return true
end

function walks.visit(code)
   local byCallback = {} -- a long walk gets a loop that only its callback runs in
   local function walkFor(f)
      local where = require('jit.util').funcinfo(f).loc or ''
      local known = byCallback[where] or { made = 0 }
      -- LuaJIT compiles for one closure, until it has seen a third of the same function.
      if known.made < 3 and known.f ~= f then known = { made = known.made + 1, walk = base.own(walk), f = f } end
      byCallback[where] = known
      return known.walk
   end
   local function matches(y, x) return not y or y._code == code and y._count == x._count and base.start(y) end
   return code ~= types.HALF
      and function(f, x, y, z)
         if not (base.start(x) and matches(y, x) and matches(z, x)) then return nil end
         -- The walk has handles of its own, since the callback may resize a tensor, or drop it.
         return (x._count < LONG_WALK and walk or walkFor(f))(
            f,
            base.alias(x),
            y and base.alias(y),
            z and base.alias(z)
         )
      end
end

return walks
