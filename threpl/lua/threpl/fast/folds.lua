-- Routines that reduce a small tensor to a number. See `routines.lua`.

local base = require 'threpl.fast.base'
local loops = require 'threpl.fast.loops'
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
-- `check` becomes NaN if any element is not finite, which leaves that case to Python without a branch.
folds.max = fold('-math.huge', 'total, check = math.max(total, v), check + v * 0', 'total')
folds.min = fold('math.huge', 'total, check = math.min(total, v), check + v * 0', 'total')

return folds
