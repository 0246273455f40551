-- Routines for the max pooling of a few small planes.

local base = require 'threpl.fast.base'
local types = require 'threpl.types'

local pooling = {}

local block, MOST_TAPS = base.block, 9

local MAXIMUM = [[
   return function(x, y, indices, planes, height, width, rows, columns, down, across)
      for k = 0, planes * rows * columns - 1 do
         local line = floor(k / columns)
         local plane = floor(line / rows)
         local corner = (line - plane * rows) * down * width + (k - line * columns) * across
         local source = x + plane * height * width
         local best, place = source[corner], corner
         $taps
         y[k], indices[k] = source[place], place + 1
      end
      return true
   end]]

-- The taps are written out, since the compiler does badly on short inner loops. It does worse on branches that
-- go either way, so `wins` is 1 or 0 by arithmetic: the two factors take the least rise there is to above 1.
local TAP = [[do
   local cell = corner + %d * width + %d
   local wins = min(max(source[cell] - best, 0) * 2 ^ 1000 * 2 ^ 100, 1)
   best, place = max(best, source[cell]), place + (cell - place) * wins
end ]]

--- The number of planes, their height and their width.
local function planesOf(x)
   if x._rank == 3 then return x._n1, x._n2, x._n3 end
   return x._n1 * x._n2, x._n3, x._n4
end

local function arePlain(x, y, indices)
   return base.within(x._rank, 3, 4)
      and x._rank == y._rank
      and x._code >= types.FLOAT
      and x._code == y._code
      and indices._code == types.LONG
      and base.sameShape(y, indices)
      and planesOf(x) == planesOf(y)
      and block(x)
      and block(y)
      and block(indices)
      and base.apart(x, y)
end

function pooling.maximum(_, limit)
   local compiled = setmetatable({}, {
      __index = function(known, key)
         local taps, tall, wide = {}, math.floor(key / 10), math.floor(key % 10)
         for i = 1, tall * wide - 1 do
            taps[i] = TAP:format(math.floor(i / wide), i % wide)
         end
         known[key] = base.compile(MAXIMUM, { taps = table.concat(taps) }, math)
         return known[key]
      end,
   })
   return function(x, y, indices, tall, down, padH, dilationH, wide, across, padW, dilationW, moreAxes)
      if not wide or moreAxes or padH ~= 0 or padW ~= 0 or dilationH ~= 1 or dilationW ~= 1 then return nil end
      if not (base.sizes(1, tall, wide, down, across) and arePlain(x, y, indices)) then return nil end
      local _, rows, columns = planesOf(y)
      local planes, height, width = planesOf(x)
      -- The loop must meet no NaN or infinity, and with one the sum of squares is not finite.
      return tall * wide <= MOST_TAPS
         and y._count * tall * wide <= limit
         and (rows - 1) * down + tall <= height
         and (columns - 1) * across + wide <= width
         and base.op.dot(x, x) < math.huge
         and compiled[tall * 10 + wide + 0.5](
            block(x),
            block(y),
            block(indices),
            planes,
            height,
            width,
            rows,
            columns,
            down,
            across
         )
   end
end

function pooling.route(code, limit)
   return function(_, x, y, indices, rank, add)
      if rank ~= 2 or not add or x._count + y._count > 2 * limit or not arePlain(x, y, indices) then return nil end
      local to, from, places = block(base.op.zero(x)), block(y), block(indices)
      local size, count = x._count / planesOf(x), y._count / planesOf(x)
      for i = 0, y._count - 1 do
         local cell, plane = tonumber(places[i]) - 1, to + math.floor(i / count) * size
         if cell < 0 or cell >= size then return nil end
         plane[cell] = plane[cell] + base.read(from, i, code)
      end
      return true
   end
end

return pooling
