-- Routines that work along a dimension of a small tensor. See `routines.lua`.
--
-- A lane is the run of elements along `dim` at one place in the other dimensions. Each routine is a
-- body for one lane, which reads `from[at + i * step]` and writes `values[to + i * put]`. Its indices,
-- if it has any, are at the same positions of `places`.

local allocation = require 'threpl.fast.allocation'
local base = require 'threpl.fast.base'
local loops = require 'threpl.fast.loops'
local bySlot = require('threpl.records').bySlot
local types = require 'threpl.types'

local lanes = {}

local apart, block, within, LONG = base.apart, base.block, base.within, types.LONG
local LIMIT = 4 * loops.LIMIT
--- Sorting is by insertion, which takes about this many steps in the time of a trip to NumPy.
local INSERTIONS = 4096

--- The size and stride of `dim`, then the strides of the other dimensions and the sizes of the last two.
local function across(x, dim)
   if dim == 1 then return x._n1, x._s1, x._s2, x._s3, x._s4, x._n3, x._n4 end
   if dim == 2 then return x._n2, x._s2, x._s1, x._s3, x._s4, x._n3, x._n4 end
   if dim == 3 then return x._n3, x._s3, x._s1, x._s2, x._s4, x._n2, x._n4 end
   return x._n4, x._s4, x._s1, x._s2, x._s3, x._n2, x._n3
end

--- x's shape, with `length` along `dim`.
local function shape(x, dim, length)
   return x._rank, dim == 1 and length or x._n1, dim == 2 and length or x._n2,
      dim == 3 and length or x._n3, dim == 4 and length or x._n4
end

--- A contiguous result that shares nothing with x, and its elements; or nil.
local function result(res, code, x, dim, length)
   if res and res._id == x._id then return nil end
   res = allocation.result(res, code, shape(x, dim, length))
   local elements = res and apart(res, x) and block(res)
   return elements and res, elements
end

--- The elements of `indices`, if they name places in the lanes of x; or nil.
local function picks(indices, x, dim)
   local places, size = block(indices), base.axis(x, dim)
   local rank, n1, n2, n3, n4 = shape(indices, dim, size)
   if not places or indices._count > LIMIT or not apart(indices, x) then return nil end
   if rank ~= x._rank or n1 ~= x._n1 or n2 ~= x._n2 or n3 ~= x._n3 or n4 ~= x._n4 then return nil end
   for i = 0, indices._count - 1 do
      if not within(tonumber(places[i]), 1, size) then return nil end
   end
   return places
end

local EACH_LANE = [[
   local across, result, picks, bySlot, apart, block, within = ...
   return function($parameters)
      dim = dim or x._rank
      if not within(dim, 1, x._rank) or x._extent > bySlot[x._slot].size then return nil end
      local length, step, x_a, x_b, x_c, size_b, size_c = across(x, dim)
      local values, places
      $setup
      local from, risk = bySlot[x._slot].data, 0
      local kept, put, to_a, to_b, to_c = across(layout, dim)
      for lane = 0, x._count / length - 1 do
         local c = lane % size_c
         local b = (lane - c) / size_c % size_b
         local a = (lane - c - b * size_c) / (size_b * size_c)
         local at, to = x._offset + a * x_a + b * x_b + c * x_c, a * to_a + b * to_b + c * to_c
         $body
      end
      if risk == 0 then return $results end
   end]]

-- `risk` stops being 0, without a branch, at an element that is better left to Python: one that is
-- not finite, or a Long whose sums a Lua number may not hold. Python then overwrites the results.
local NEXT = 'local v = $read(from, at + i * step) risk = risk + $risky'

local function routine(parameters, setup, body, results, least)
   return function(code)
      if code < (least or 1) then return nil end
      local source = EACH_LANE:gsub('%$(%a+)', {parameters = parameters, setup = setup, body = body, results = results})
      local parts = {
         code = code, long = LONG, limit = LIMIT, insertions = INSERTIONS, risky = loops.risk(code),
         read = base.reader(code), exact = base.copier(code),
         wrap = code < types.FLOAT and '0LL +' or '',
      }
      source = loops.inType(source:gsub('%$next', NEXT), code)
      return loops.compile(source, parts, across, result, picks, bySlot, apart, block, within)
   end
end

local function intoResult(length, refused)
   return ([[
      if x._count > $limit or %s then return nil end
      res, values = result(res, $code, x, dim, %s)
      if not res then return nil end
      local layout = res]]):format(refused or 'false', length)
end

local SUM = [[
   local total = 0
   if step > 1 then -- across rows, the sum is kept in the element type
      for i = 0, length - 1 do $next total = round(total + v) end
   else
      for i = 0, length - 1 do $next total = total + v end
   end
   values[to] = $wrap round(total)]]
lanes.sum_along = routine('res, x, dim', intoResult(1), SUM, 'res')
lanes.mean_along = routine('res, x, dim', intoResult(1), SUM .. ' / length', 'res')

local SPREAD = [[
   local total, squares = 0, 0
   for i = 0, length - 1 do $next total = total + v end
   for i = 0, length - 1 do $next squares = squares + (v - total / length) * (v - total / length) end
   values[to] = %s(round(squares / (biased and length or length - 1)))]]
lanes.variance_along = routine('res, x, dim, biased', intoResult(1), SPREAD:format(''), 'res')
lanes.deviation_along = routine('res, x, dim, biased', intoResult(1), SPREAD:format('math.sqrt'), 'res')

lanes.norm_along = routine('res, x, p, dim', intoResult(1, 'p ~= 1 and p ~= 2'), [[
   local total = 0
   for i = 0, length - 1 do $next total = total + (p == 2 and v * v or math.abs(v)) end
   values[to] = p == 2 and math.sqrt(total) or total]], 'res')

local RUNNING = [[
   local total = %s
   for i = 0, length - 1 do $next total = total %s v values[to + i * put] = $wrap total end]]
lanes.cumsum = routine('res, x, dim', intoResult('length'), RUNNING:format('-0', '+'), 'res')
lanes.cumprod = routine('res, x, dim', intoResult('length'), RUNNING:format('1', '*'), 'res', types.FLOAT)

local function withIndices(length, refused)
   return intoResult(length, refused) .. [[

      where, places = result(where, $long, x, dim, (across(res, dim)))
      if not (where and apart(where, res)) then return nil end]]
end

local EXTREME = [[
   local best, place = $read(from, at), 0
   for i = 0, length - 1 do
      $next
      if v %s best then best, place = v, i end
   end
   values[to], places[to] = best, place + 1]]
lanes.max_along = routine('res, where, x, dim', withIndices(1), EXTREME:format('>'), 'res, where')
lanes.min_along = routine('res, where, x, dim', withIndices(1), EXTREME:format('<'), 'res, where')

-- The first `kept` elements in order. A tie keeps its place, as in the core.
local RANKED = [[
   local sign = descending and -1 or 1
   for i = 0, length - 1 do
      $next
      local j = math.min(i, kept)
      while j > 0 and sign * v < sign * $read(values, to + (j - 1) * put) do
         if j < kept then
            values[to + j * put], places[to + j * put] = values[to + (j - 1) * put], places[to + (j - 1) * put]
         end
         j = j - 1
      end
      if j < kept then values[to + j * put], places[to + j * put] = v, i + 1 end
   end]]
lanes.sort = routine('res, where, x, dim, descending',
   withIndices('length', 'x._count * length > $insertions'), RANKED, 'res, where')
lanes.topk = routine('res, where, x, k, dim, descending',
   withIndices('k', 'not within(k, 1, length) or x._count * k > $insertions'), RANKED, 'res, where')

local PICKED = [[
   local layout = indices
   places = picks(indices, x, dim)
   if not places then return nil end]]
local CELL = 'at + (integer(places, to + i * put) - 1) * step'

lanes.gather = routine('res, x, dim, indices', PICKED .. [[

   if res and not (sameShape(res, indices) and apart(res, indices)) then return nil end
   res, values = result(res, $code, x, dim, (across(indices, dim)))
   if not res then return nil end]],
   'for i = 0, kept - 1 do values[to + i * put] = $exact(from, ' .. CELL .. ') end', 'res')

lanes.scatter_value = routine('x, dim, indices, value', 'if not fits(value, $code) then return nil end ' .. PICKED,
   'for i = 0, kept - 1 do from[' .. CELL .. '] = value end', 'x')

lanes.scatter = routine('x, dim, indices, source', PICKED .. [[

   values = x._gaps == 0 and sameShape(source, indices) and apart(source, x) and block(source)
   if not values then return nil end]],
   'for i = 0, kept - 1 do from[' .. CELL .. '] = $exact(values, to + i * put) end', 'x')

return lanes
