-- Routines that reduce a tensor, or work along one of its dimensions, as `core/reductions.py` and `core/sorting.py` do.

local ffi = require 'ffi'
local base = require 'threpl.fast.base'
local native = require 'threpl.fast.native'
local types = require 'threpl.types'

local reductions = {}

local floor, cast, DOUBLES = math.floor, ffi.cast, ffi.typeof('double*')
local op, start, packed, scratch, shape, axis = base.op, base.start, base.packed, base.scratch, base.shape, base.axis
local DOUBLE, LONG, widths = types.DOUBLE, types.LONG, types.widths
local IN_ORDER_LIMIT, SHORT = 4096, 32

local function wideOf(code) return code < types.FLOAT and LONG or DOUBLE end
local function suits(x, limit) return x._count <= limit and start(x) end

local function suitsAlong(result, x, dim, limit)
   return suits(x, limit) and base.within(dim, 1, x._rank) and not base.shares(result, x)
end

--- Makes `f(address, n, inOrder)`, the sum of Doubles or Longs.
local function summer(wide)
   local add, pairwise = native.binary('add', wide), native.reducer('add', wide)
   local running = native.blocks + native.spacing
   return add
      and function(from, n, inOrder)
         if not inOrder or wide == LONG then return pairwise(from, n) end
         if n <= SHORT then -- each result is the next operand, as in `np.add.accumulate`
            cast(DOUBLES, running)[0] = 0
            add(n, running, 8, from, 8, running + 8, 8)
            return base.read(cast(DOUBLES, running), n, DOUBLE)
         end
         local total, values = pairwise(from, n), cast(DOUBLES, from)
         if total ~= total then return total end -- so the loop reads no NaN
         total = 0
         for i = 0, n - 1 do
            total = total + values[i]
         end
         return total
      end
end

function reductions.sum(code, limit)
   local sum = base.own(summer)(wideOf(code))
   return sum
      and function(x)
         return suits(x, limit) and sum(start(packed(x, wideOf(code), 1)), x._count, x._count <= IN_ORDER_LIMIT)
      end
end

function reductions.mean(_, limit)
   return function(x) return suits(x, limit) and op.sum(x) / x._count end
end

--- A copy of x, in Doubles by default, to be changed.
local function widened(x, code) return (op.copy(scratch(code and 1 or 2, code or DOUBLE, shape(x)), x)) end
local function square(x) return (op.cmul(x, x)) end

function reductions.variance(_, limit)
   return function(x, biased)
      if not suits(x, limit) then return nil end
      local wide = widened(x)
      return op.sum(square(op.csub(wide, op.mean(wide)))) / (biased and x._count or x._count - 1)
   end
end

function reductions.deviation(_, limit)
   return function(x, biased) return suits(x, limit) and math.sqrt(op.var(x, biased or false)) end
end

function reductions.norm(_, limit)
   return function(x, p)
      if p ~= 1 and p ~= 2 or not suits(x, limit) then return nil end
      if p == 1 then return (op.sum(op.abs(widened(x)))) end
      local wide = x._count > IN_ORDER_LIMIT and packed(x, DOUBLE, 2)
      return (math.sqrt(wide and op.dot(wide, wide) or op.sum(square(widened(x)))))
   end
end

function reductions.distance(code, limit)
   return function(x, y, p)
      return suits(x, limit)
         and y._count == x._count
         and start(y)
         and op.norm(op.csub(scratch(3, code, shape(x)), x, y), p)
   end
end

function reductions.sum_along(code, limit)
   local sum = base.own(summer)(wideOf(code))
   local addOwn, addWide = native.binary('add', code), native.binary('add', wideOf(code))
   return addOwn
      and addWide
      and function(result, x, dim)
         if not suitsAlong(result, x, dim, limit) then return nil end
         local length, inner = axis(x, dim), base.inner(x, dim)
         local outer, kept = x._count / (length * inner), inner > 1 and code or wideOf(code) -- as Torch7 sums
         local from, sums, width = start(packed(x, kept, 1)), scratch(3, kept, base.shapeWith(x, dim, 1)), widths[kept]
         local totals, to = base.block(sums)
         ffi.fill(totals, sums._count * width)
         if inner > 1 then
            for row = 0, outer * length - 1 do
               local at = to + floor(row / length) * inner * width
               addOwn(inner, at, width, from + row * inner * width, width, at, width)
            end
         elseif length < SHORT and length < 2 * outer or kept == LONG and length < outer then
            for column = 0, length - 1 do
               addWide(outer, to, 8, from + column * 8, length * 8, to, 8)
            end
         elseif kept == LONG then
            for row = 0, outer - 1 do
               addWide(length, to + row * 8, 0, from + row * length * 8, 8, to + row * 8, 0)
            end
         else
            for row = 0, outer - 1 do
               totals[row] = sum(from + row * length * 8, length, x._count <= IN_ORDER_LIMIT)
            end
         end
         return base.deliver(sums, result, code, shape(sums))
      end
end

function reductions.mean_along(code, limit)
   local sum = reductions.sum_along(code, limit)
   return sum
      and function(result, x, dim)
         result = sum(result, x, dim)
         return result and op.div(result, (axis(x, dim)))
      end
end

function reductions.variance_along(code, limit, _, finish)
   return function(result, x, dim, biased)
      if not suitsAlong(result, x, dim, limit) then return nil end
      local wide, length = widened(x), axis(x, dim)
      local sums = op.sum(square(op.csub(wide, op.expandAs(op.mean(wide, dim), wide))), dim)
      result = base.deliver(op.div(sums, biased and length or length - 1), result, code, shape(sums))
      return result and (finish and finish(result) or result)
   end
end

function reductions.deviation_along(code, limit) return reductions.variance_along(code, limit, nil, op.sqrt) end

function reductions.norm_along(code, limit)
   return function(result, x, p, dim)
      if p ~= 1 and p ~= 2 or not suitsAlong(result, x, dim, limit) then return nil end
      local norms = p == 1 and op.sum(op.abs(widened(x)), dim) or op.sqrt(op.sum(square(widened(x)), dim))
      return base.deliver(norms, result, code, shape(norms))
   end
end

for name, ufunc in pairs { cumsum = 'add', cumprod = 'multiply' } do
   reductions[name] = function(code, limit)
      local loop = native.binary(ufunc, wideOf(code))
      return loop
         and function(result, x, dim)
            if not suitsAlong(result, x, dim, limit) then return nil end
            local wide, inner = widened(x, wideOf(code)), base.inner(x, dim)
            local span = axis(x, dim) * inner
            for at = start(wide), start(wide) + (x._count - 1) * 8, span * 8 do -- each result is a later operand
               loop(span - inner, at, 8, at + inner * 8, 8, at + inner * 8, 8)
            end
            return base.deliver(wide, result, code, shape(x))
         end
   end
end

--- Makes a routine that gives values and their indices. `choose(lanes, count, length, places)` gets the addresses of
--- contiguous lanes, and puts `chosen` indices from 0 for each at `places`. The first k of those are kept.
local function ranking(code, limit, choose)
   return function(values, where, x, k, dim, chosen, descending)
      if not suitsAlong(values, x, dim, limit) or base.shares(where, x) or not base.within(k, 1, (axis(x, dim))) then
         return nil
      end
      local rank, length = x._rank, axis(x, dim)
      local lanes = dim == rank and x or op.transpose(x, dim, rank)
      if descending then -- for integers, -1 - x cannot overflow
         lanes = op.csub(op.mul(widened(lanes, wideOf(code)), -1), code < types.FLOAT and 1 or 0)
      end
      lanes = packed(lanes, descending == nil and code or wideOf(code), 1)
      local places = scratch(2, LONG, base.shapeWith(lanes, rank, chosen))
      choose(start(lanes), x._count / length, length, start(places))
      if k < chosen then places = op.narrow(places, rank, 1, k) end
      places = dim == rank and places or op.transpose(places, dim, rank)
      where = base.resize(where, LONG, false, shape(places))
      values = where and not base.shares(values, where) and base.resize(values, code, false, shape(places))
      if values then return op.gather(values, x, dim, op.add(where, places, 1)), where end
   end
end

for _, name in ipairs { 'max', 'min' } do
   reductions[name] = function(code, limit)
      local reduce = native.reducer(name .. 'imum', code)
      return reduce and function(x) return suits(x, limit) and reduce(start(packed(x, code, 1)), x._count) end
   end
   reductions[name .. '_along'] = function(code, limit)
      local find, width = native.arrayFunction('arg' .. name, code), widths[code]
      local run = ranking(code, limit, function(lanes, count, length, places)
         for lane = 0, count - 1 do
            find(lanes + lane * length * width, length, places + lane * 8, 0)
         end
      end)
      return function(values, where, x, dim) return run(values, where, x, 1, dim, 1) end
   end
end

function reductions.topk(code, limit)
   local sort = native.arrayFunction('stable_argsort', wideOf(code))
   local run = ranking(code, limit, function(lanes, count, length, places)
      local order = cast(native.RAW[8], places)
      for i = 0, count * length - 1 do
         order[i] = i % length
      end
      for lane = 0, count - 1 do
         sort(lanes + lane * length * 8, places + lane * length * 8, length, 0)
      end
   end)
   return sort
      and function(values, where, x, k, dim, descending)
         dim = dim or x._rank
         if not base.within(dim, 1, x._rank) then return nil end
         return run(values, where, x, k or axis(x, dim), dim, axis(x, dim), descending or false)
      end
end

function reductions.sort(code, limit)
   local top = reductions.topk(code, limit)
   return top and function(values, where, x, dim, descending) return top(values, where, x, nil, dim, descending) end
end

return reductions
