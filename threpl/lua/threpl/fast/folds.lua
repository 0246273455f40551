-- Routines that reduce a small tensor to a number, or along a dimension. See `routines.lua`.

local allocation = require 'threpl.fast.allocation'
local base = require 'threpl.fast.base'
local loops = require 'threpl.fast.loops'
local bySlot = require('threpl.records').bySlot
local types = require 'threpl.types'

local folds = {}

local FOLD = [[
   return function(x, p)
      local count, columns = x._count, rowLength(x)
      if count < 1 or count > $limit or p and p ~= 2 then return nil end
      local data, at, down, step = walk(x, columns)
      if not data then return nil end
      local total, check, left = $start, 0, count
      while true do
         for i = 0, columns - 1 do
            local v = $read(data, at + i * step)
            $step
         end
         left, at = left - columns, at + down
         if left <= 0 then return check == 0 and $finish end
      end
   end]]

local function fold(start, step, finish)
   return function(code)
      -- A Long may not fit in a Lua number.
      if code == types.LONG then return nil end
      return loops.compile(FOLD, {
         limit = loops.LIMIT, read = base.reader(code), start = start, step = step, finish = finish,
      })
   end
end

folds.sum = fold('0', 'total = total + v', 'total')
folds.mean = fold('0', 'total = total + v', 'total / count')
folds.norm = fold('0', 'total = total + v * v', 'math.sqrt(total)')

local ALONG = [[
   local bySlot, result, apart = ...
   return function(res, x, dim)
      if x._rank < 1 or x._rank > 2 or x._count > 4 * $limit or dim ~= 1 and dim ~= x._rank then return nil end
      local length, step, lanes, across = x._n1, x._s1, x._n2, x._s2
      if dim == 2 then length, step, lanes, across = lanes, across, length, step end
      if x._extent > bySlot[x._slot].size or res and res._id == x._id then return nil end
      res = result(res, x._code, x._rank, dim == 1 and 1 or lanes, dim == 1 and lanes or 1, 1, 1)
      if not (res and res._extent <= bySlot[res._slot].size and apart(res, x)) then return nil end
      local from, to, apartBy = bySlot[x._slot].data, bySlot[res._slot].data, dim == 1 and res._s2 or res._s1
      for lane = 0, lanes - 1 do
         local total, at = 0, x._offset + lane * across
         if step > 1 then -- across rows, the sum is kept in the element type
            for i = 0, length - 1 do total = round(total + $read(from, at + i * step)) end
         else
            for i = 0, length - 1 do total = total + $read(from, at + i * step) end
         end
         to[res._offset + lane * apartBy] = round(total) / $divisor
      end
      return res
   end]]

local function along(divisor)
   return function(code)
      local parts = {limit = loops.LIMIT, read = base.reader(code), divisor = divisor}
      return code >= types.FLOAT
         and loops.compile(loops.inType(ALONG, code), parts, bySlot, allocation.result, base.apart)
   end
end
folds.sum_along, folds.mean_along = along('1'), along('length')

-- `check` becomes NaN if any element is not finite, which leaves that case to Python without a branch.
folds.max = fold('-math.huge', 'total, check = math.max(total, v), check + v * 0', 'total')
folds.min = fold('math.huge', 'total, check = math.min(total, v), check + v * 0', 'total')

return folds
