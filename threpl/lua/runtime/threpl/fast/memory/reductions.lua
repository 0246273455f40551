-- Routines that sum over a tensor, or along one of its dimensions, as `core/reductions.py` does.

local ffi = require 'ffi'
local access = require 'threpl.fast.memory.access'
local compiling = require 'threpl.fast.compiling'
local native = require 'threpl.fast.memory.native'
local op = require('threpl.call').operations.Tensor
local read = require('threpl.fast.memory.numbers').read
local results = require 'threpl.fast.memory.results'
local shapes = require 'threpl.fast.geometry.shapes'
local shapeWith = require('threpl.fast.geometry.draft').shapeWith
local types = require 'threpl.types'

local reductions = { needsNumbers = true }

local floor, cast, DOUBLES = math.floor, ffi.cast, ffi.typeof('double*')
local addressOf, isSmall, suitsAlong = access.address, access.addressIfSmall, results.suitsAlong
local packed, scratch, deliver, sizeOf = results.packed, results.scratch, results.deliver, shapes.size
local DOUBLE = types.DOUBLE
local WIDE = 8 -- the bytes of any accumulator
local IN_ORDER_LIMIT, SHORT_ROW = 4096, 32
local ABREAST = 8 -- rows that running sums take together. More would share one set of the cache, at some lengths

--- Makes `f(address, n, inOrder)`, the sum of contiguous elements of an accumulator's type; or nil.
local function summer(wide)
   local add, pairwise = native.binary('add', wide), native.reducer('add', wide)
   if not add then return nil end
   local running, isExact = native.FIRST_TEMPORARY, not types.isFloat[wide]
   return function(from, n, inOrder)
      if isExact or not inOrder then return pairwise(from, n) end
      if n <= SHORT_ROW then -- each result is the next operand, as in `np.add.accumulate`
         cast(DOUBLES, running)[0] = 0
         add(n, running, WIDE, from, WIDE, running + WIDE, WIDE)
         return read(cast(DOUBLES, running), n, DOUBLE)
      end
      local total = pairwise(from, n)
      if total ~= total then return total end -- so the loop reads no NaN
      local values = cast(DOUBLES, from)
      total = 0
      for i = 0, n - 1 do
         total = total + values[i]
      end
      return total
   end
end

function reductions.sum(code, limit)
   local wide = types.all[code].accumulator
   local sum = compiling.copyOf(summer)(wide)
   if not sum then return nil end
   return function(x)
      if not isSmall(x, limit) then return nil end
      return sum(addressOf(packed(1, wide, x)), x._count, x._count <= IN_ORDER_LIMIT)
   end
end

function reductions.mean(_, limit)
   return function(x) return isSmall(x, limit) and op.sum(x) / x._count end
end

--- A copy of x that may be changed.
local function inDoubles(x) return results.copyInScratch(2, DOUBLE, x) end

local function square(x) return (op.cmul(x, x)) end

local function degreesOfFreedom(count, isBiased) return isBiased and count or count - 1 end

function reductions.variance(_, limit)
   return function(x, isBiased)
      if not isSmall(x, limit) then return nil end
      local deviations = inDoubles(x)
      op.csub(deviations, op.mean(deviations))
      return op.sum(square(deviations)) / degreesOfFreedom(x._count, isBiased)
   end
end

function reductions.deviation(_, limit)
   return function(x, isBiased) return isSmall(x, limit) and math.sqrt(op.var(x, isBiased or false)) end
end

function reductions.norm(_, limit)
   return function(x, p)
      if not isSmall(x, limit) then return nil end
      if p == 1 then return (op.sum(op.abs(inDoubles(x)))) end
      if p ~= 2 then return nil end
      if x._count <= IN_ORDER_LIMIT then return (math.sqrt(op.sum(square(inDoubles(x))))) end
      local wide = packed(2, DOUBLE, x)
      return (math.sqrt(op.dot(wide, wide)))
   end
end

function reductions.distance(code, limit)
   return function(x, y, p)
      if not (isSmall(x, limit) and access.pairsWith(y, x)) then return nil end
      local differences = op.csub(scratch(3, code, shapes.of(x)), x, y)
      return (op.norm(differences, p))
   end
end

function reductions.sum_along(code, limit)
   local wide, width, isFloat = types.all[code].accumulator, types.widths[code], types.isFloat[code]
   local sum = compiling.copyOf(summer)(wide)
   local addOwn, addWide = native.binary('add', code), native.binary('add', wide)
   if not (addOwn and addWide) then return nil end

   local function zeroed(sumCode, x, dim)
      local sums = scratch(3, sumCode, shapeWith(x, dim, 1))
      ffi.fill(access.elements(sums), sums._count * types.widths[sumCode])
      return sums
   end

   --- Torch7 adds whole slices in the tensor's own type.
   local function sumSlices(x, dim, length, slice)
      local from, sums = addressOf(packed(1, code, x)), zeroed(code, x, dim)
      local to, bytes = addressOf(sums), slice * width
      for i = 0, x._count / slice - 1 do
         local at = to + floor(i / length) * bytes
         addOwn(slice, at, width, from + i * bytes, width, at, width)
      end
      return sums
   end

   local function isQuickerByColumns(rows, length)
      if length < SHORT_ROW and length < 2 * rows then return true end
      return not isFloat and length < rows
   end

   --- And it adds up each row in the accumulator.
   local function sumRows(x, dim, length)
      local from, sums = addressOf(packed(1, wide, x)), zeroed(wide, x, dim)
      local to, rows, bytes = addressOf(sums), x._count / length, length * WIDE
      if isQuickerByColumns(rows, length) then
         for column = 0, length - 1 do
            addWide(rows, to, WIDE, from + column * WIDE, bytes, to, WIDE)
         end
      elseif isFloat then
         local totals = access.elements(sums)
         for row = 0, rows - 1 do
            totals[row] = sum(from + row * bytes, length, x._count <= IN_ORDER_LIMIT)
         end
      else -- a Lua number could not hold every total
         for row = 0, rows - 1 do
            addWide(length, to + row * WIDE, 0, from + row * bytes, WIDE, to + row * WIDE, 0)
         end
      end
      return sums
   end

   return function(result, x, dim)
      if not suitsAlong(result, x, dim, limit) then return nil end
      local length, slice = sizeOf(x, dim), shapes.sliceLength(x, dim)
      local sums = slice > 1 and sumSlices(x, dim, length, slice) or sumRows(x, dim, length)
      return deliver(sums, result, code, shapes.of(sums))
   end
end

function reductions.mean_along(code, limit)
   local sum = reductions.sum_along(code, limit)
   if not sum then return nil end
   return function(result, x, dim)
      result = sum(result, x, dim)
      return result and op.div(result, sizeOf(x, dim))
   end
end

function reductions.variance_along(code, limit)
   return function(result, x, dim, isBiased)
      if not suitsAlong(result, x, dim, limit) then return nil end
      local deviations = inDoubles(x)
      op.csub(deviations, op.expandAs(op.mean(deviations, dim), deviations))
      local variances = op.sum(square(deviations), dim)
      op.div(variances, degreesOfFreedom(sizeOf(x, dim), isBiased))
      return deliver(variances, result, code, shapes.of(variances))
   end
end

function reductions.deviation_along(code, limit)
   local variance = reductions.variance_along(code, limit)
   return function(result, x, dim, isBiased)
      result = variance(result, x, dim, isBiased)
      return result and op.sqrt(result)
   end
end

function reductions.norm_along(code, limit)
   return function(result, x, p, dim)
      if not suitsAlong(result, x, dim, limit) then return nil end
      local norms
      if p == 1 then
         norms = op.sum(op.abs(inDoubles(x)), dim)
      elseif p == 2 then
         norms = op.sqrt(op.sum(square(inDoubles(x)), dim))
      end
      return norms and deliver(norms, result, code, shapes.of(norms))
   end
end

for name, ufunc in pairs { cumsum = 'add', cumprod = 'multiply' } do
   reductions[name] = function(code, limit)
      local wide = types.all[code].accumulator
      local combine = native.binary(ufunc, wide)
      if not combine then return nil end
      return function(result, x, dim)
         if not suitsAlong(result, x, dim, limit) then return nil end
         local running = results.copyInScratch(1, wide, x)
         local first, slice = addressOf(running), shapes.sliceLength(x, dim)
         local span = sizeOf(x, dim) * slice
         local rows, step = x._count / span, span * WIDE
         if slice == 1 and rows >= ABREAST then -- across the rows, no step waits for the one before
            for row = 0, rows - 1, ABREAST do
               local start, count = first + row * step, math.min(ABREAST, rows - row)
               for at = start + WIDE, start + step - WIDE, WIDE do
                  combine(count, at - WIDE, step, at, step, at, step)
               end
            end
         else
            for at = first, first + (rows - 1) * step, step do
               local nextSlice = at + slice * WIDE -- each result is a later operand
               combine(span - slice, at, WIDE, nextSlice, WIDE, nextSlice, WIDE)
            end
         end
         return deliver(running, result, code, shapes.of(x))
      end
   end
end

return reductions
