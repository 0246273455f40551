-- Routines that reduce a small tensor to a number. See `routines.lua`.

local base = require 'threpl.fast.base'
local loops = require 'threpl.fast.loops'

local folds = {}

local FOLD = [[
   return function(x, centre)
      local count, columns = x._count, rowLength(x)
      if count < 1 or count > $limit then return nil end
      local data, at, down, step = walk(x, columns)
      if not data then return nil end
      local total, risk, left = $start, 0, count
      while true do
         for i = 0, columns - 1 do
            local v = $read(data, at + i * step)
            total, risk = $step, risk + $risky
         end
         left, at = left - columns, at + down
         if left <= 0 then return risk == 0 and $finish end
      end
   end]]

local function fold(start, step, finish)
   return function(code)
      return loops.compile(FOLD, {
         limit = loops.LIMIT, read = base.reader(code), risky = loops.risk(code),
         start = start, step = step, finish = finish or 'total',
      })
   end
end

folds.sum = fold('0', 'total + v')
folds.mean = fold('0', 'total + v', 'total / count')
folds.max = fold('-math.huge', 'math.max(total, v)')
folds.min = fold('math.huge', 'math.min(total, v)')

local magnitudes, squares = fold('0', 'total + math.abs(v)'), fold('0', 'total + (v - centre) * (v - centre)')

function folds.norm(code)
   local first, second = magnitudes(code), squares(code)
   return function(x, p)
      if p == 1 then return first(x) end
      local total = p == 2 and second(x, 0)
      return total and math.sqrt(total)
   end
end

function folds.variance(code)
   local mean, around = folds.mean(code), squares(code)
   return function(x, biased)
      local centre = mean(x)
      return centre and around(x, centre) / (biased and x._count or x._count - 1)
   end
end

function folds.deviation(code)
   local variance = folds.variance(code)
   return function(x, biased)
      local square = variance(x, biased)
      return square and math.sqrt(square)
   end
end

return folds
