-- The order in which to visit the matching elements of up to four tensors, the first of which is written.
--
-- A layout has five axes, innermost first. Their sizes are in `SIZE`, and each tensor's strides in one of `STRIDES`.

local ffi = require 'ffi'
local areApart = require('threpl.fast.memory.access').areApart
local shapes = require 'threpl.fast.geometry.shapes'

local layout = {}

local abs, floor, max, min = math.abs, math.floor, math.max, math.min
local OWN = 8 -- after the axes, at `OWN + dim`, are the strides of the tensor's own dimensions
local Axes = ffi.typeof('double[14]')
local SIZE, OUT, X, Y, Z = Axes(), Axes(), Axes(), Axes(), Axes()
layout.SIZE, layout.STRIDES = SIZE, { OUT, X, Y, Z }

--- For two views with one shape and one set of strides, `shift` cells apart, such as the gates of a recurrent cell.
local function areSeparateColumns(x, shift)
   return x._rank == 2 and x._s2 == 1 and min(shift % x._s1, -shift % x._s1) >= x._n2
end

--- Whether `out` may be written in any order while x is read: they are the same view, or have no common cell.
function layout.isSafe(out, x)
   if rawequal(out, x) or areApart(out, x) then return true end
   if out._id ~= x._id then return false end
   local shift = x._offset - out._offset
   if out._gaps + x._gaps == 0 then return shift == 0 end
   if not (shapes.haveSameStrides(out, x) and shapes.areSame(out, x)) then return false end
   return shift == 0 or areSeparateColumns(x, shift)
end

--- For tensors that are all contiguous.
function layout.rows(length, count)
   SIZE[1], SIZE[2], SIZE[3], SIZE[4], SIZE[5] = length, count, 1, 1, 1
   OUT[1], X[1], Y[1], Z[1] = 1, 1, 1, 1
   OUT[2], X[2], Y[2], Z[2] = length, length, length, length
end

--- Notes x's strides at the shape of `model`, and gives whether it has any. A contiguous tensor suits every shape.
local function load(strides, x, model)
   if x._gaps == 0 then
      local plane = model._n4 * model._n5
      strides[OWN + 1] = model._n2 * model._n3 * plane
      strides[OWN + 2] = model._n3 * plane
      strides[OWN + 3] = plane
      strides[OWN + 4] = model._n5
      strides[OWN + 5] = 1
      return true
   end
   strides[OWN + 1] = x._s1
   strides[OWN + 2] = x._s2
   strides[OWN + 3] = x._s3
   strides[OWN + 4] = x._s4
   strides[OWN + 5] = x._s5
   return shapes.areSame(x, model)
end

--- Zero if a dimension carries on just where an axis ends.
local function seam(strides, axis, dim) return (abs(strides[OWN + dim] - strides[axis] * SIZE[axis])) end

--- Adds a dimension outside the `used` axes, as part of the last one if all strides allow. Gives their new number.
local function push(used, size, dim)
   if size == 1 then return used end
   if used > 0 and seam(OUT, used, dim) + seam(X, used, dim) + seam(Y, used, dim) + seam(Z, used, dim) == 0 then
      SIZE[used] = SIZE[used] * size
      return used
   end
   local axis = used + 1
   SIZE[axis] = size
   OUT[axis], X[axis], Y[axis], Z[axis] = OUT[OWN + dim], X[OWN + dim], Y[OWN + dim], Z[OWN + dim]
   return axis
end

--- Not negative if one of two axes of the result steps over the whole of the other.
local function room(i, j) return (max(OUT[j] - OUT[i] * SIZE[i], OUT[i] - OUT[j] * SIZE[j])) end

local FAR = 2 ^ 60 -- the stride of an unused axis, which is then clear of all the others

local function mayRepeatCells(used)
   OUT[used + 1], OUT[used + 2], OUT[used + 3], OUT[used + 4] = FAR, FAR, FAR, FAR
   if min(OUT[1], OUT[2], OUT[3], OUT[4], OUT[5]) == 0 then return true end
   local besideFirst = min(room(1, 2), room(1, 3), room(1, 4), room(1, 5))
   local amongOthers = min(room(2, 3), room(2, 4), room(2, 5), room(3, 4), room(3, 5), room(4, 5))
   return min(besideFirst, amongOthers) < 0
end

local SHORT_RUN = 8 -- a shorter one costs more to start than to do

local function isSecondAxisBetter()
   if SIZE[1] < SHORT_RUN and SIZE[2] > SIZE[1] then return true end
   return SIZE[2] >= SHORT_RUN and OUT[2] < OUT[1]
end

local function swapInnermost(axes)
   axes[1], axes[2] = axes[2], axes[1]
end

local function firstWithGaps(out, x, y, z)
   if out._gaps ~= 0 then return out end
   if x._gaps ~= 0 then return x end
   if y._gaps ~= 0 then return y end
   return z
end

--- Lays out tensors of one count, of which some have gaps. Gives false if that is better left to Python.
function layout.plan(out, x, y, z)
   local model = firstWithGaps(out, x, y, z)
   if not (load(OUT, out, model) and load(X, x, model) and load(Y, y, model) and load(Z, z, model)) then
      return false
   end
   SIZE[2], SIZE[3], SIZE[4], SIZE[5] = 1, 1, 1, 1
   local used = push(0, model._n5, 5)
   used = push(used, model._n4, 4)
   used = push(used, model._n3, 3)
   used = push(used, model._n2, 2)
   used = push(used, model._n1, 1)
   if out._gaps ~= 0 and mayRepeatCells(used) then return false end
   if isSecondAxisBetter() then
      swapInnermost(SIZE)
      swapInnermost(OUT)
      swapInnermost(X)
      swapInnermost(Y)
      swapInnermost(Z)
   end
   return true
end

--- How far along its strides a tensor is, at a place in the three outer axes.
function layout.offset(strides, plane)
   local volume = floor(plane / SIZE[3])
   local outermost = floor(volume / SIZE[4])
   return (plane - volume * SIZE[3]) * strides[3] + (volume - outermost * SIZE[4]) * strides[4] + outermost * strides[5]
end

return layout
