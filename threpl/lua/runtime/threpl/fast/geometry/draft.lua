-- Making a handle, or changing one, by way of the one *draft* that `handles_ffi.lua` keeps.
--
-- Whatever makes a tensor uses the draft, so nothing else may be called between filling it in and finishing it.

local bySlot = require('threpl.records').bySlot
local handles = require('threpl.call').handles
local oneIfAtLeast = require('threpl.fast.geometry.shapes').oneIfAtLeast

local load, place, SIZE, STRIDE = handles.draft, handles.place, handles.N, handles.S

--- `load(x)` starts from x's geometry. `SIZE` and `STRIDE` count from 1.
local draft = { load = load, SIZE = SIZE, STRIDE = STRIDE }

local function closeUp(dim, dropped)
   local from = dim + oneIfAtLeast(dim, dropped)
   SIZE[dim], STRIDE[dim] = SIZE[from], STRIDE[from]
end

--- Takes a dimension out.
function draft.drop(dim)
   closeUp(1, dim)
   closeUp(2, dim)
   closeUp(3, dim)
   closeUp(4, dim)
   SIZE[5], STRIDE[5] = 1, 0
end

--- x's shape, with `length` along `dim`.
function draft.shapeWith(x, dim, length)
   load(x)
   SIZE[dim] = length
   return math.max(x._rank, dim), SIZE[1], SIZE[2], SIZE[3], SIZE[4], SIZE[5]
end

-- Each of the rest finishes the draft in the handle `result`, or without one in a new handle.

--- The draft as a view of x's storage.
function draft.view(x, rank, offset, result) return place(result, bySlot[x._slot], x._code, rank, offset) end

--- The same view as x.
function draft.alias(x, result)
   load(x)
   return place(result, bySlot[x._slot], x._code, x._rank, x._offset)
end

--- A shape with row-major strides.
function draft.dense(result, record, code, offset, rank, n1, n2, n3, n4, n5)
   SIZE[1], SIZE[2], SIZE[3], SIZE[4], SIZE[5] = n1, n2, n3, n4, n5
   STRIDE[1] = n2 * n3 * n4 * n5
   STRIDE[2] = n3 * n4 * n5 * oneIfAtLeast(rank, 2)
   STRIDE[3] = n4 * n5 * oneIfAtLeast(rank, 3)
   STRIDE[4] = n5 * oneIfAtLeast(rank, 4)
   STRIDE[5] = oneIfAtLeast(rank, 5)
   return place(result, record, code, rank, offset)
end

--- A tensor of no dimensions.
function draft.empty(result, record, code)
   SIZE[1], SIZE[2], SIZE[3], SIZE[4], SIZE[5] = 0, 1, 1, 1, 1
   STRIDE[1], STRIDE[2], STRIDE[3], STRIDE[4], STRIDE[5] = 0, 0, 0, 0, 0
   return place(result, record, code, 0, 0)
end

return draft
