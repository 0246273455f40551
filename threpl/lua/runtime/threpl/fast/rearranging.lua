-- Routines that copy tensors into another shape.

local base = require 'threpl.fast.base'
local isTensor = require('threpl.call').handles.isTensor
local narrow = require('threpl.fast.views').narrow

local rearranging = {}

local start, shares, axis, N, S = base.start, base.shares, base.axis, base.N, base.S

function rearranging.reshape(code, limit)
   return function(result, x, a, b, c, d, e, more)
      local rank, n1, n2, n3, n4, n5 = base.sizes(1, a, b, c, d, e, more)
      return rank
         and n1 * n2 * n3 * n4 * n5 == x._count
         and x._count <= limit
         and start(x)
         and not shares(result, x)
         and base.deliver(x, result, code, rank, n1, n2, n3, n4, n5)
   end
end

function rearranging.cat_list(code, limit)
   return function(result, parts, dim)
      local x, total = rawget(parts, 1), 0
      if not (isTensor(x) and start(x)) then return nil end
      if dim == -1 then dim = x._rank end
      if not base.within(dim, 1, 5) then return nil end
      for i = 1, #parts do
         local y = rawget(parts, i)
         if not (isTensor(y) and y._code == code and start(y)) or shares(result, y) then return nil end
         if not base.hasShape(y, x._rank, select(2, base.shapeWith(x, dim, (axis(y, dim))))) then return nil end
         total = total + axis(y, dim)
      end
      if x._count / axis(x, dim) * total > limit then return nil end
      result, total = base.resize(result, code, false, base.shapeWith(x, dim, total)), 0
      for i = 1, result and #parts or 0 do
         base.op.copy(narrow(result, dim, total + 1, (axis(parts[i], dim))), parts[i])
         total = total + axis(parts[i], dim)
      end
      return result
   end
end

function rearranging.cat(code, limit)
   local join = rearranging.cat_list(code, limit)
   return function(result, x, y, dim) return join(result, { x, y }, dim) end
end

function rearranging.repeatTensor(code, limit)
   return function(result, x, a, b, c, d, e, more)
      local rank, t1, t2, t3, t4, t5 = base.sizes(1, a, b, c, d, e, more)
      if not (rank and rank >= x._rank and start(x)) or x._count * t1 * t2 * t3 * t4 * t5 > limit then return nil end
      -- The copies are a view, with a dimension of stride 0 before each of x's that is repeated.
      local sizes, top = { t1, t2, t3, t4, t5 }, 0
      base.draft(x)
      for dim = 1, rank do
         local size, stride = 1, 0
         if dim > rank - x._rank then
            size, stride = axis(x, dim - rank + x._rank)
         end
         if top + (sizes[dim] > 1 and 1 or 0) + (size > 1 and 1 or 0) > 5 then return nil end
         if sizes[dim] > 1 then
            top, N[top + 1], S[top + 1] = top + 1, sizes[dim], 0
         end
         if size > 1 then
            top, N[top + 1], S[top + 1] = top + 1, size, stride
         end
         sizes[dim] = sizes[dim] * size
      end
      for dim = top + 1, 5 do
         N[dim], S[dim] = 1, 0
      end
      return not shares(result, x)
         and base.deliver(base.view(x, math.max(top, 1), x._offset), result, code, rank, unpack(sizes, 1, 5))
   end
end

return rearranging
