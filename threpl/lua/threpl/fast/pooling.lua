-- Shortcuts for the max pooling of a few small planes. Each takes the arguments of its function in
-- `kernels/pooling.py`, and gives nil to leave the call to that.

local base = require 'threpl.fast.base'
local loops = require 'threpl.fast.loops'
local types = require 'threpl.types'

local apart, block = base.apart, base.block
local MOST_READS, MOST_ROUTED, MOST_TAPS = 5000, 4096, 9

local MAXIMUM = [[
   return function(x, y, indices, planes, height, width, rows, columns, down, across)
      for plane = 0, planes - 1 do
         local source, first = x + plane * height * width, plane * rows * columns
         for row = 0, rows - 1 do
            for column = 0, columns - 1 do
               local corner = row * down * width + column * across
               local best, place = $read(source, corner), corner
               local risk = best * 0 -- stays 0 unless there is a NaN or an infinity
               $taps
               if risk ~= 0 then return nil end
               y[first + row * columns + column] = $read(source, place)
               indices[first + row * columns + column] = place + 1
            end
         end
      end
      return true
   end]]

-- The taps are written out, since the compiler does badly on short inner loops. It does worse on branches that
-- go either way, so `wins` is 1 or 0 by arithmetic: the two factors take the least rise there is to above 1.
local TAP = [[do
   local cell = corner + %d * width + %d
   local value = $read(source, cell)
   local wins = math.min(math.max(value - best, 0) * 2 ^ 1000 * 2 ^ 100, 1)
   best, place, risk = math.max(best, value), place + (cell - place) * wins, risk + value * 0
end ]]

local compiled = {}

local function maximumOf(code, tall, wide)
   local key = (code * 16 + tall) * 16 + wide
   if not compiled[key] then
      local taps = {}
      for i = 1, tall * wide - 1 do taps[i] = TAP:format(math.floor(i / wide), i % wide) end
      compiled[key] = loops.compile(MAXIMUM:gsub('%$taps', table.concat(taps)), {read = base.reader(code)})
   end
   return compiled[key]
end

--- The number of planes, their height and their width.
local function planesOf(x)
   if x._rank == 3 then return x._n1, x._n2, x._n3 end
   return x._n1 * x._n2, x._n3, x._n4
end

local function arePlain(x, y, indices)
   return x._rank >= 3 and x._rank == y._rank and x._code >= types.FLOAT and x._code == y._code
      and indices._code == types.LONG and base.sameShape(y, indices) and planesOf(x) == planesOf(y)
      and block(x) and block(y) and block(indices) and apart(x, y)
end

local pooling = {}

function pooling.maximum(x, y, indices, tall, down, padH, dilationH, wide, across, padW, dilationW, moreAxes)
   if not wide or moreAxes or padH ~= 0 or padW ~= 0 or dilationH ~= 1 or dilationW ~= 1 then return nil end
   if tall * wide > MOST_TAPS or y._count * tall * wide > MOST_READS or not arePlain(x, y, indices) then return nil end
   local planes, height, width = planesOf(x)
   local _, rows, columns = planesOf(y)
   if (rows - 1) * down + tall > height or (columns - 1) * across + wide > width then return nil end
   return maximumOf(x._code, tall, wide)(block(x), block(y), block(indices), planes, height, width, rows, columns, down,
      across)
end

local ROUTE = [[
   return function(x, y, indices, planes, size, count)
      for i = 0, planes * size - 1 do x[i] = 0 end
      for plane = 0, planes - 1 do
         local target = x + plane * size
         for i = plane * count, plane * count + count - 1 do
            local cell = integer(indices, i) - 1
            if cell < 0 or cell >= size then return nil end
            target[cell] = target[cell] + $read(y, i)
         end
      end
      return true
   end]]

local routes = {}

function pooling.route(_, x, y, indices, rank, add)
   if rank ~= 2 or not add or x._count > 4 * MOST_ROUTED or y._count > MOST_ROUTED then return nil end
   if not arePlain(x, y, indices) then return nil end
   local planes = planesOf(x)
   routes[x._code] = routes[x._code] or loops.compile(ROUTE, {read = base.reader(x._code)})
   return routes[x._code](block(x), block(y), block(indices), planes, x._count / planes, y._count / planes)
end

return pooling
