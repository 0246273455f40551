-- The subscripts that give views: `x[i]` and `x[{{}, {a, b}}]`.

local draft = require 'threpl.fast.geometry.draft'
local isWithin = require('threpl.fast.geometry.shapes').isWithin
local rawtype = require('threpl.call').handles.rawtype

local subscripts = { isDirect = true }

local SIZE, STRIDE, view = draft.SIZE, draft.STRIDE, draft.view
-- A subscript's metamethods could change the tensor half-way, so those are left to Python.
local metatableOf = debug.getmetatable

--- A position from 0, given one that counts from 1 or back from -1; or nil.
function subscripts.resolve(index, size)
   if isWithin(index, 1, size) then return index - 1 end
   if isWithin(index, -size, -1) then return index + size end
end

local resolve = subscripts.resolve

function subscripts.row(x, index)
   local position = resolve(index, x._n1)
   if not position or x._rank == 1 then return nil end
   local offset = x._offset + position * x._s1
   SIZE[1], SIZE[2], SIZE[3], SIZE[4], SIZE[5] = x._n2, x._n3, x._n4, x._n5, 1
   STRIDE[1], STRIDE[2], STRIDE[3], STRIDE[4], STRIDE[5] = x._s2, x._s3, x._s4, x._s5, 0
   return view(x, x._rank - 1, offset)
end

--- How one entry of a subscript table cuts an axis: the first position, and the length if the axis stays; or nil.
local function cut(entry, size)
   if rawtype(entry) == 'nil' then return 0, size end
   if rawtype(entry) ~= 'table' then return resolve(entry, size), false end
   if metatableOf(entry) then return nil end
   local from, to = entry[1], entry[2]
   if from == nil and to == nil then return 0, size end
   local first = resolve(from, size)
   local last = first
   if to ~= nil then last = resolve(to, size) end
   if first and last and last >= first then return first, last - first + 1 end
end

--- Whether one of five values is given while the one before it is not.
local function hasHole(a, b, c, d, e) return (b and not a) or (c and not b) or (d and not c) or (e and not d) end

--- The view that a subscript table selects; or false and the storage cell of its one element; or nil.
function subscripts.locate(x, key)
   if metatableOf(key) then return nil end
   local rank = x._rank
   local k1, k2, k3, k4, k5 = key[1], key[2], key[3], key[4], key[5]
   if rank < 1 or #key > rank or hasHole(k1, k2, k3, k4, k5) then return nil end
   local p1, n1 = cut(k1, x._n1)
   local p2, n2 = cut(k2, x._n2)
   local p3, n3 = cut(k3, x._n3)
   local p4, n4 = cut(k4, x._n4)
   local p5, n5 = cut(k5, x._n5)
   if not (p1 and p2 and p3 and p4 and p5) then return nil end
   local s1, s2, s3, s4, s5 = x._s1, x._s2, x._s3, x._s4, x._s5
   local offset = x._offset + p1 * s1 + p2 * s2 + p3 * s3 + p4 * s4 + p5 * s5
   -- The axes close up in locals, and not in the draft, so that finding one element compiles to no stores.
   if not n5 then
      rank = rank - 1
      n5, s5 = 1, 0
   end
   if not n4 then
      rank = rank - 1
      n4, n5 = n5, 1
      s4, s5 = s5, 0
   end
   if not n3 then
      rank = rank - 1
      n3, n4, n5 = n4, n5, 1
      s3, s4, s5 = s4, s5, 0
   end
   if not n2 then
      rank = rank - 1
      n2, n3, n4, n5 = n3, n4, n5, 1
      s2, s3, s4, s5 = s3, s4, s5, 0
   end
   if not n1 then
      rank = rank - 1
      n1, n2, n3, n4, n5 = n2, n3, n4, n5, 1
      s1, s2, s3, s4, s5 = s2, s3, s4, s5, 0
   end
   if rank == 0 then return false, offset end
   SIZE[1], SIZE[2], SIZE[3], SIZE[4], SIZE[5] = n1, n2, n3, n4, n5
   STRIDE[1], STRIDE[2], STRIDE[3], STRIDE[4], STRIDE[5] = s1, s2, s3, s4, s5
   return view(x, rank, offset)
end

function subscripts.part(x, key) return (subscripts.locate(x, key)) end

return subscripts
