-- Shortcuts for the nn kernels that small networks spend their time in, by module and name. Each
-- takes its kernel's arguments, and gives nil to leave the call to Python.

local base = require 'threpl.fast.base'
local handles = require('threpl.call').handles
local loops = require 'threpl.fast.loops'
local records = require 'threpl.records'
local types = require 'threpl.types'

local isTensor, block, within = handles.isTensor, base.block, base.within
local LIMIT, SOFTMAX_LIMIT = 512, 256

--- `make(code)` for each floating type, made on first use.
local function byType(make)
   return setmetatable({}, {__index = function(known, code)
      known[code] = code >= types.FLOAT and make(code)
      return known[code]
   end})
end

local function isSmall(x, limit) return isTensor(x) and x._count >= 1 and x._count <= limit end
local function matches(x, like) return isTensor(x) and x._code == like._code and base.sameShape(x, like) end

--- Whether writing `out` element by element leaves `x` as NumPy would read it.
local function isSafe(out, x)
   return base.apart(out, x) or x._offset == out._offset and x._id == out._id and x._gaps == 0
end

--- For `f(out, a, b, setting)`.
local function binary(formula)
   local maps = byType(function(code)
      return loops.map(loops.inType(formula, code), {'a', 'b'}, {'setting'}, base.reader(code))
   end)
   return function(out, a, b, setting)
      local map = isSmall(out, LIMIT) and out._gaps == 0 and matches(a, out) and matches(b, out) and maps[out._code]
      if setting and out._code == types.FLOAT then setting = loops.round(setting) end
      return map and isSafe(out, a) and isSafe(out, b) and map(out, out._count, a, b, setting)
   end
end

local ROWS = [[
   return function(out, a, b, rows, width)
      for first = 0, (rows - 1) * width, width do
         local last, top, total = first + width - 1, -math.huge, 0
         $body
      end
      return true
   end]]

--- For `f(out, a, [b])`, which works on each row of a matrix, or on a vector.
local function rowwise(body)
   local functions = byType(function(code)
      return loops.compile(ROWS, {body = loops.inType(body, code):gsub('read', base.reader(code))})
   end)
   return function(out, a, b)
      b = b or a
      local run = isSmall(out, SOFTMAX_LIMIT) and out._rank <= 2 and matches(a, out) and matches(b, out)
         and base.apart(out, a) and base.apart(out, b) and functions[out._code]
      local po, pa, pb = run and block(out), run and block(a), run and block(b)
      local width = out._rank == 1 and out._n1 or out._n2
      return po and pa and pb and run(po, pa, pb, out._count / width, width)
   end
end

local SHIFTED_TOTAL = [[
   for i = first, last do top = math.max(top, read(a, i)) end
   for i = first, last do
      out[i] = math.exp(round(read(a, i) - top))
      total = total + out[i]
   end
   total = round(total) ]]

local activations = {
   tanh_backward = binary 'round(1 - round(b * b)) * a',
   sigmoid_backward = binary 'round(round(1 - b) * a) * b',
   threshold_backward = binary 'b > setting and a or 0',
   soft_max = rowwise(SHIFTED_TOTAL .. 'for i = first, last do out[i] = out[i] / total end'),
   log_soft_max = rowwise(SHIFTED_TOTAL .. [[total = round(math.log(total))
      for i = first, last do out[i] = round(read(a, i) - top) - total end]]),
   soft_max_backward = rowwise [[
      for i = first, last do total = total + round(read(a, i) * read(b, i)) end
      for i = first, last do out[i] = round(read(a, i) - round(total)) * read(b, i) end]],
   log_soft_max_backward = rowwise [[
      for i = first, last do total = total + read(a, i) end
      for i = first, last do out[i] = read(a, i) - round(round(math.exp(read(b, i))) * round(total)) end]],
}

local losses = {}

local function asType(value, x) return x._code == types.FLOAT and loops.round(value) or value end

function losses.squared(x, target, divisor, weights)
   if weights or not (isSmall(x, LIMIT) and x._code >= types.FLOAT and matches(target, x)) then return nil end
   if not (block(x) and block(target)) then return nil end
   local values, targets, total = records.bySlot[x._slot], records.bySlot[target._slot], 0
   for i = 0, x._count - 1 do
      local gap = asType(base.read(values, x._offset + i) - base.read(targets, target._offset + i), x)
      total = total + asType(gap * gap, x)
   end
   return asType(asType(total, x) / divisor, x)
end

local scaledGap = binary 'round(a - b) * setting'

function losses.squared_backward(out, x, target, divisor, weights)
   return not weights and scaledGap(out, x, target, 2 / divisor)
end

--- The number of samples and of classes, if every target is a plain class number.
local function classes(x, target, weights, ignored, isSpatial)
   if weights or isSpatial or not (isSmall(x, 4 * LIMIT) and x._rank <= 2 and x._code >= types.FLOAT and block(x)) then
      return nil
   end
   local width = x._rank == 1 and x._n1 or x._n2
   local rows = x._count / width
   if within(ignored, 1, width) then return nil end
   if not isTensor(target) then return rows == 1 and within(target, 1, width) and 1, width end
   local record = records.bySlot[target._slot]
   if target._rank ~= 1 or target._n1 ~= rows or target._code == types.HALF or target._extent > record.size then
      return nil
   end
   for row = 0, rows - 1 do
      if not within(base.read(record, target._offset + row * target._s1), 1, width) then return nil end
   end
   return rows, width
end

--- The cell of x that holds the score of a sample's target.
local function cellOf(x, target, row, width)
   if isTensor(target) then target = base.read(records.bySlot[target._slot], target._offset + row * target._s1) end
   return x._offset + row * width + target - 1
end

local classification = {}

function classification.nll(x, target, weights, average, ignored, isSpatial)
   local rows, width = classes(x, target, weights, ignored, isSpatial)
   if not rows then return nil end
   local record, total = records.bySlot[x._slot], 0
   for row = 0, rows - 1 do total = asType(total + base.read(record, cellOf(x, target, row, width)), x) end
   return 0 - (average and asType(total / rows, x) or total), rows
end

function classification.nll_backward(out, target, weights, average, ignored, isSpatial)
   local rows, width = classes(out, target, weights, ignored, isSpatial)
   if not rows or isTensor(target) and not base.apart(out, target) then return nil end
   base.builtIn.fill(out, 0)
   local data = records.bySlot[out._slot].data
   for row = 0, rows - 1 do data[cellOf(out, target, row, width)] = average and -1 / rows or -1 end
   return true
end

return {['kernels.activations'] = activations, ['kernels.losses'] = losses, ['kernels.classification'] = classification}
