-- The progress bar behind `xlua.progress`.

local call = require 'threpl.call'
local duration = require('xlua.text').duration
local expect = require 'threpl.expect'

local now = call.service('machine').now
local rep, floor, max = string.rep, math.floor, math.max

local NOTES = 34 -- columns kept for the brackets and the times
local CELLS = max(math.min(call.service('machine').columns(), 120) - NOTES, 10)
local WINDOW = 100 -- the speed is that of this many recent calls
local BLANKING = rep(' ', NOTES - 4) .. rep('\b', NOTES - 4)

local bar -- the one being drawn: its start, and a ring of its recent times and counts

local function cells(filled)
   if filled < 1 then return rep('.', CELLS) end
   return (rep('=', math.min(filled - 1, CELLS)) .. '>' .. rep('.', CELLS - math.min(filled, CELLS))):sub(1, CELLS)
end

local function secondsPerStep(time, current)
   local oldest = max(bar.calls - WINDOW, 0) % WINDOW
   local since, from = bar.times[oldest] or time, bar.counts[oldest] or current
   bar.times[bar.calls % WINDOW], bar.counts[bar.calls % WINDOW] = time, current
   bar.calls = bar.calls + 1
   return current > from and (time - since) / (current - from) or 0
end

return function(current, goal)
   current, goal = expect.number(current, 1, 'progress'), expect.number(goal, 2, 'progress')
   local time, filled = now(), goal > 0 and floor(current * CELLS / goal) or CELLS
   local isNew = not bar or bar.finished and filled < CELLS
   if isNew then bar = { start = time, calls = 0, times = {}, counts = {} } end
   local lead = isNew and '' or '\r'
   if bar.finished then
      io.write(lead)
      return
   end
   bar.finished = filled == CELLS
   local step = secondsPerStep(time, current)
   local total = filled < CELLS and 'ETA: ' .. duration(max(goal - current, 0) * step)
      or 'Tot: ' .. duration(time - bar.start)
   local times = ' ' .. total .. ' | Step: ' .. duration(step)
   -- The count is written over the middle of the bar.
   io.write(
      lead
         .. ' ['
         .. cells(filled)
         .. '] '
         .. BLANKING
         .. times
         .. rep('\b', floor(5 + #times + CELLS / 2))
         .. ' '
         .. current
         .. '/'
         .. goal
         .. (bar.finished and ' \n\r' or ' \r')
   )
   io.flush()
end
