-- Routines that copy tensors into another shape.

local access = require 'threpl.fast.memory.access'
local draft = require 'threpl.fast.geometry.draft'
local isTensor = require('threpl.call').handles.isTensor
local narrow = require('threpl.fast.geometry.views').narrow
local op = require('threpl.call').operations.Tensor
local results = require 'threpl.fast.memory.results'
local shapes = require 'threpl.fast.geometry.shapes'

local rearranging = {}

local addressOf, wouldDisturb, sizeOf = access.address, results.wouldDisturb, shapes.size
local SIZE, STRIDE = draft.SIZE, draft.STRIDE
local MOST_DIMENSIONS = 5

function rearranging.reshape(code, limit)
   return function(result, x, a, b, c, d, e, more)
      local rank, n1, n2, n3, n4, n5 = shapes.parse(1, a, b, c, d, e, more)
      if not rank or n1 * n2 * n3 * n4 * n5 ~= x._count then return nil end
      if not access.addressIfSmall(x, limit) or wouldDisturb(result, x) then return nil end
      return results.deliver(x, result, code, rank, n1, n2, n3, n4, n5)
   end
end

local function differOnlyAlong(x, y, dim)
   local _, n1, n2, n3, n4, n5 = draft.shapeWith(x, dim, sizeOf(y, dim))
   return shapes.has(y, x._rank, n1, n2, n3, n4, n5)
end

function rearranging.cat_list(code, limit)
   --- The type comes first, since another's elements may have no address.
   local function isPart(value) return isTensor(value) and value._code == code and addressOf(value) end
   return function(result, parts, dim)
      local first = rawget(parts, 1)
      if not isPart(first) then return nil end
      if dim == -1 then dim = first._rank end
      if not shapes.isWithin(dim, 1, MOST_DIMENSIONS) then return nil end
      local total = 0
      for i = 1, #parts do
         local part = rawget(parts, i)
         if not (isPart(part) and differOnlyAlong(first, part, dim)) or wouldDisturb(result, part) then return nil end
         total = total + sizeOf(part, dim)
      end
      if first._count / sizeOf(first, dim) * total > limit then return nil end
      result = results.resize(result, code, draft.shapeWith(first, dim, total))
      if not result then return nil end
      local filled = 0
      for i = 1, #parts do
         local length = sizeOf(parts[i], dim)
         op.copy(narrow(result, dim, filled + 1, length), parts[i])
         filled = filled + length
      end
      return result
   end
end

function rearranging.cat(code, limit)
   local join = rearranging.cat_list(code, limit)
   return function(result, x, y, dim) return join(result, { x, y }, dim) end
end

--- Adds a dimension to the `used` ones of the draft, unless its size is 1. Gives their number, even if too high.
local function append(used, size, stride)
   if size == 1 then return used end
   if used < MOST_DIMENSIONS then
      SIZE[used + 1], STRIDE[used + 1] = size, stride
   end
   return used + 1
end

function rearranging.repeatTensor(code, limit)
   return function(result, x, a, b, c, d, e, more)
      local rank, t1, t2, t3, t4, t5 = shapes.parse(1, a, b, c, d, e, more)
      if not rank or rank < x._rank or x._count * t1 * t2 * t3 * t4 * t5 > limit then return nil end
      if not addressOf(x) or wouldDisturb(result, x) then return nil end
      -- The copies are a view, with a dimension of stride 0 before each of x's that is repeated.
      local sizes, used = { t1, t2, t3, t4, t5 }, 0
      for dim = 1, rank do
         used = append(used, sizes[dim], 0)
         local own = dim - (rank - x._rank)
         if own >= 1 then
            used = append(used, sizeOf(x, own), shapes.stride(x, own))
            sizes[dim] = sizes[dim] * sizeOf(x, own)
         end
      end
      if used > MOST_DIMENSIONS then return nil end
      for dim = used + 1, MOST_DIMENSIONS do
         SIZE[dim], STRIDE[dim] = 1, 0
      end
      local copies = draft.view(x, math.max(used, 1), x._offset)
      return results.deliver(copies, result, code, rank, unpack(sizes, 1, MOST_DIMENSIONS))
   end
end

return rearranging
