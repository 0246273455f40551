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

return rearranging
