-- The order in which to visit the matching elements of up to four tensors, the first of which is written.
--
-- A layout has five axes, innermost first. Their sizes are in `N`, and each tensor's strides in one array of `STRIDES`.

local ffi = require 'ffi'
local base = require 'threpl.fast.base'

local layout = {}

local abs, floor, max, min, sameShape = math.abs, math.floor, math.max, math.min, base.sameShape
local Axes = ffi.typeof('double[14]') -- from 9 on are the tensor's own dimensions
local N, A, B, C, D = Axes(), Axes(), Axes(), Axes(), Axes()
layout.N, layout.STRIDES = N, { A, B, C, D }

--- Whether `out` may be written in any order while x is read: they are the same view, or have no common cell.
function layout.isSafe(out, x)
   if rawequal(out, x) or base.apart(out, x) then return true end
   if out._id ~= x._id then return false end
   local shift = x._offset - out._offset
   if out._gaps + x._gaps == 0 then return shift == 0 end
   local skew = abs(x._s1 - out._s1) + abs(x._s2 - out._s2) + abs(x._s3 - out._s3) + abs(x._s4 - out._s4)
   if skew + abs(x._s5 - out._s5) ~= 0 or not sameShape(out, x) then return false end
   -- Two blocks of a matrix's columns, such as the gates of a recurrent cell.
   return shift == 0 or x._rank == 2 and x._s2 == 1 and min(shift % x._s1, -shift % x._s1) >= x._n2
end

--- For tensors that are all contiguous.
function layout.rows(length, count)
   N[1], N[2], N[3], N[4], N[5] = length, count, 1, 1, 1
   A[1], B[1], C[1], D[1], A[2], B[2], C[2], D[2] = 1, 1, 1, 1, length, length, length, length
end

local function load(strides, x, like)
   if x._gaps == 0 then -- which suits any shape
      local inner = like._n4 * like._n5
      strides[9], strides[10], strides[11] = like._n2 * like._n3 * inner, like._n3 * inner, inner
      strides[12], strides[13] = like._n5, 1
      return true
   end
   strides[9], strides[10], strides[11], strides[12], strides[13] = x._s1, x._s2, x._s3, x._s4, x._s5
   return sameShape(x, like)
end

--- Adds a dimension outside the `top` axes that there are, as part of the last one if all strides allow.
local function push(top, n, dim)
   if n == 1 then return top end
   local a, b, c, d, m = A[8 + dim], B[8 + dim], C[8 + dim], D[8 + dim], N[top]
   if top > 0 and abs(a - A[top] * m) + abs(b - B[top] * m) + abs(c - C[top] * m) + abs(d - D[top] * m) == 0 then
      N[top] = m * n
      return top
   end
   N[top + 1], A[top + 1], B[top + 1], C[top + 1], D[top + 1] = n, a, b, c, d
   return top + 1
end

--- Not negative if one of two axes of the result steps over the whole of the other.
local function room(i, j) return (max(A[j] - A[i] * N[i], A[i] - A[j] * N[j])) end

local function repeatsCells(top)
   A[top + 1], A[top + 2], A[top + 3], A[top + 4] = 2 ^ 60, 2 ^ 60, 2 ^ 60, 2 ^ 60 -- unused axes are clear of all
   return min(A[1], A[2], A[3], A[4], A[5]) == 0
      or min(
            room(1, 2),
            room(1, 3),
            room(1, 4),
            room(1, 5),
            room(2, 3),
            room(2, 4),
            room(2, 5),
            room(3, 4),
            room(3, 5),
            room(4, 5)
         )
         < 0
end

local function swap(axes)
   axes[1], axes[2] = axes[2], axes[1]
end
local SHORT = 8 -- a shorter run costs more to start than to do

--- Lays out tensors of one count, of which some have gaps. Gives false if that is better left to Python.
function layout.plan(a, b, c, d)
   local like = a._gaps ~= 0 and a or b._gaps ~= 0 and b or c._gaps ~= 0 and c or d
   if not (load(A, a, like) and load(B, b, like) and load(C, c, like) and load(D, d, like)) then return false end
   N[2], N[3], N[4], N[5] = 1, 1, 1, 1
   local top = push(push(push(push(push(0, like._n5, 5), like._n4, 4), like._n3, 3), like._n2, 2), like._n1, 1)
   if a._gaps ~= 0 and repeatsCells(top) then return false end
   if N[1] < SHORT and N[2] > N[1] or N[2] >= SHORT and A[2] < A[1] then
      swap(N)
      swap(A)
      swap(B)
      swap(C)
      swap(D)
   end
   return true
end

--- How far along its strides a tensor is, at a place in the three outer axes.
function layout.offset(strides, plane)
   local third = floor(plane / N[3])
   local fourth = floor(third / N[4])
   return (plane - third * N[3]) * strides[3] + (third - fourth * N[4]) * strides[4] + fourth * strides[5]
end

return layout
