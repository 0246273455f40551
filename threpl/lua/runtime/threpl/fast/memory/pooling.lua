-- Routines for the max pooling of a few small planes.

local access = require 'threpl.fast.memory.access'
local compiling = require 'threpl.fast.compiling'
local op = require('threpl.call').operations.Tensor
local read = require('threpl.fast.memory.numbers').read
local shapes = require 'threpl.fast.geometry.shapes'
local types = require 'threpl.types'

local pooling = { needsNumbers = true }

local floor, elementsOf = math.floor, access.elements
local MOST_TAPS = 9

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
   end]]

-- The taps are written out, since the compiler does badly on short inner loops. It does worse on branches that
-- go either way, so `wins` is 1 or 0 by arithmetic: the two factors take the least rise there is to above 1.
local TAP = [[do
   local cell = corner + %d * width + %d
   local wins = min(max(source[cell] - best, 0) * 2 ^ 1000 * 2 ^ 100, 1)
   best = max(best, source[cell])
   place = place + (cell - place) * wins
end ]]

local function compileLoop(tall, wide)
   local taps = {}
   for i = 1, tall * wide - 1 do
      taps[i] = string.format(TAP, floor(i / wide), i % wide)
   end
   return compiling.run(MAXIMUM, { taps = table.concat(taps) }, math)
end

--- The number of planes, their height and their width.
local function planesOf(x)
   if x._rank == 3 then return x._n1, x._n2, x._n3 end
   return x._n1 * x._n2, x._n3, x._n4
end

local function arePlain(x, y, indices)
   if not (types.isFloat[x._code] and y._code == x._code and types.holdsIndices[indices._code]) then return false end
   if not (shapes.isWithin(x._rank, 3, 4) and y._rank == x._rank and shapes.areSame(y, indices)) then return false end
   if planesOf(x) ~= planesOf(y) then return false end
   return elementsOf(x) and elementsOf(y) and elementsOf(indices) and access.areApart(x, y)
end

--- With a NaN or an infinity, the sum of squares is not finite.
local function isFinite(x) return op.dot(x, x) < math.huge end

function pooling.maximum(_, limit)
   local loops = {}
   local function loopFor(tall, wide)
      local key = tall * (MOST_TAPS + 1) + wide + 0.5 -- sparse whole keys would stop LuaJIT compiling the look-up
      if not loops[key] then loops[key] = compileLoop(tall, wide) end
      return loops[key]
   end
   return function(x, y, indices, tall, down, padH, dilationH, wide, across, padW, dilationW, moreAxes)
      if not wide or moreAxes then return nil end
      if padH ~= 0 or padW ~= 0 or dilationH ~= 1 or dilationW ~= 1 then return nil end
      if not (shapes.areSizes(tall, wide, down, across) and arePlain(x, y, indices)) then return nil end
      if tall * wide > MOST_TAPS or y._count * tall * wide > limit then return nil end
      local _, rows, columns = planesOf(y)
      local planes, height, width = planesOf(x)
      local overhangs = (rows - 1) * down + tall > height or (columns - 1) * across + wide > width
      if overhangs or not isFinite(x) then return nil end
      local pool = loopFor(tall, wide)
      pool(elementsOf(x), elementsOf(y), elementsOf(indices), planes, height, width, rows, columns, down, across)
      return true
   end
end

function pooling.route(code, limit)
   return function(_, x, y, indices, rank, adds)
      if rank ~= 2 or not adds then return nil end
      if x._count + y._count > 2 * limit or not arePlain(x, y, indices) then return nil end
      op.zero(x)
      local to, from, places = elementsOf(x), elementsOf(y), elementsOf(indices)
      local area, pooledArea = x._count / planesOf(x), y._count / planesOf(x)
      for i = 0, y._count - 1 do
         local cell = tonumber(places[i]) - 1
         if cell < 0 or cell >= area then return nil end
         local plane = to + floor(i / pooledArea) * area
         plane[cell] = plane[cell] + read(from, i, code)
      end
      return true
   end
end

return pooling
