-- Routines for the nn kernels that are not elementwise, and that small networks spend their time in.

local base = require 'threpl.fast.base'
local isTensor = require('threpl.call').handles.isTensor
local native = require 'threpl.fast.native'
local picking = require 'threpl.fast.picking'
local types = require 'threpl.types'

local layers = {}

local op, block, start, element, LONG = base.op, base.block, base.start, base.element, types.LONG

local function pairsWith(y, x) return y._code == x._code and y._count == x._count and start(y) end

function layers.squared(code, limit)
   local sum = code >= types.FLOAT and native.reducer('add', code)
   return sum
      and function(x, target, divisor, weights)
         if weights or x._count > limit or not (start(x) and pairsWith(target, x)) then return nil end
         local gap = op.csub(base.scratch(1, code, base.shape(x)), x, target)
         return element(sum(start(op.cmul(gap, gap)), x._count) / element(divisor, code), code)
      end
end

--- Class or row numbers of any type as contiguous Longs, if they are from 1 to `size`; or false.
local function numbered(numbers, size, limit)
   return numbers._count <= limit and start(numbers) and picking.checked(base.packed(numbers, LONG, 3), size, limit)
end

--- The targets, their number and the number of classes, if each is a plain class number.
local function classes(x, target, weights, ignored, isSpatial, limit)
   if weights or isSpatial or x._rank > 2 or x._code < types.FLOAT or not block(x) then return nil end
   local width = base.axis(x, x._rank)
   if base.within(ignored, 1, width) then return nil end
   if not isTensor(target) then
      if not base.within(target, 1, width) then return nil end
      target = op.fill(base.scratch(3, LONG, base.sizes(1, 1)), target)
   end
   target = target._rank == 1 and target._count * width == x._count and numbered(target, width, limit)
   if target and base.apart(target, x) then return block(target), target._count, width end
end

function layers.nll(code, limit)
   local sum = code >= types.FLOAT and native.reducer('add', code)
   return sum
      and function(x, target, weights, average, ignored, isSpatial)
         local targets, rows, width = classes(x, target, weights, ignored, isSpatial, limit)
         if not targets then return nil end
         local scores, picked, address = block(x), block(base.scratch(1, code, base.sizes(1, rows)))
         for row = 0, rows - 1 do
            picked[row] = base.read(scores, row * width + tonumber(targets[row]) - 1, code)
         end
         return 0 - element(sum(address, rows) / (average and rows or 1), code), rows
      end
end

function layers.nll_backward(_, limit)
   return function(out, target, weights, average, ignored, isSpatial)
      local targets, rows, width = classes(out, target, weights, ignored, isSpatial, limit)
      if not targets then return nil end
      local to = block(op.zero(out))
      for row = 0, rows - 1 do
         to[row * width + tonumber(targets[row]) - 1] = average and -1 / rows or -1
      end
      return true
   end
end

function layers.drop(code, limit)
   return code >= types.FLOAT
      and function(out, x, noise, keep, rescale)
         return keep > 0
            and keep <= 1
            and x._count <= limit
            and pairsWith(noise, x)
            and pairsWith(x, out)
            and op.cmul(out, x, op.div(op.bernoulli(noise, keep), rescale and keep or 1))
      end
end

function layers.look_up(code, limit)
   return function(out, weight, numbers)
      local rows = weight._rank == 2
         and weight._code == code
         and out._count == numbers._count * weight._n2
         and block(out)
         and numbered(numbers, weight._n1, limit)
      return rows and op.index(op.view(out, -1, weight._n2), weight, 1, op.view(rows, -1))
   end
end

function layers.accumulate_rows(code, limit)
   local add, width = native.binary('add', code), types.widths[code]
   return add
      and code >= types.FLOAT
      and function(total, gradient, numbers, scale, padding, byFrequency)
         local length = total._n2
         local rows = not byFrequency
            and total._rank == 2
            and block(total)
            and gradient._code == code
            and block(gradient)
            and gradient._count == numbers._count * length
            and base.apart(total, gradient)
            and numbered(numbers, total._n1, limit)
         if not rows then return nil end
         local places, from = block(rows), scale == 1 and gradient or op.mul(op.clone(gradient), scale)
         for i = 0, rows._count - 1 do
            local row = tonumber(places[i])
            local to = start(total) + (row - 1) * length * width
            if row ~= padding then add(length, to, width, start(from) + i * length * width, width, to, width) end
         end
         return true
      end
end

return layers
