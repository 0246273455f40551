-- Views. Where Torch7 gives an element in the place of a view, these decline.

local bySlot = require('threpl.records').bySlot
local draft = require 'threpl.fast.geometry.draft'
local shapes = require 'threpl.fast.geometry.shapes'
local subscripts = require 'threpl.fast.geometry.subscripts'

local views = { isDirect = true }

local min = math.min
local isWithin, hasDimension, sizeOf, strideOf = shapes.isWithin, shapes.hasDimension, shapes.size, shapes.stride
local SIZE, STRIDE, view = draft.SIZE, draft.STRIDE, draft.view
local MOST_PIECES = 2 ^ 20

function views.narrow(x, dim, first, length)
   if not hasDimension(x, dim) then return nil end
   local size = sizeOf(x, dim)
   if not (isWithin(first, 1, size) and isWithin(length, 1, size - first + 1)) then return nil end
   local offset = x._offset + (first - 1) * strideOf(x, dim)
   draft.load(x)
   SIZE[dim] = length
   return view(x, x._rank, offset)
end

function views.select(x, dim, index)
   if not (hasDimension(x, dim) and isWithin(index, 1, sizeOf(x, dim))) then return nil end
   if dim == 1 then return subscripts.row(x, index) end
   local offset = x._offset + (index - 1) * strideOf(x, dim)
   draft.load(x)
   draft.drop(dim)
   return view(x, x._rank - 1, offset)
end

function views.sub(x, first1, last1, first2, last2, first3, last3, first4, last4, more)
   local lacksALast = not last1 or (first2 and not last2) or (first3 and not last3) or (first4 and not last4)
   if more or lacksALast then return nil end
   return subscripts.part(x, {
      { first1, last1 },
      first2 and { first2, last2 },
      first3 and { first3, last3 },
      first4 and { first4, last4 },
   })
end

function views.transpose(x, a, b)
   if not (hasDimension(x, a) and hasDimension(x, b)) then return nil end
   draft.load(x)
   SIZE[a], SIZE[b] = SIZE[b], SIZE[a]
   STRIDE[a], STRIDE[b] = STRIDE[b], STRIDE[a]
   return view(x, x._rank, x._offset)
end

function views.t(x) return x._rank == 2 and views.transpose(x, 1, 2) end

--- Of positive whole numbers, only 1 to 5, once each, give this sum.
local function isPermutation(a, b, c, d, e) return 2 ^ a + 2 ^ b + 2 ^ c + 2 ^ d + 2 ^ e == 62 end

function views.permute(x, a, b, c, d, e, more)
   local rank = shapes.parse(1, a, b, c, d, e, more)
   b, c, d, e = b or 2, c or 3, d or 4, e or 5
   if rank ~= x._rank or not isPermutation(a, b, c, d, e) then return nil end
   if a == 1 and b == 2 and c == 3 and d == 4 then return x end
   draft.load(x)
   SIZE[1], SIZE[2], SIZE[3], SIZE[4], SIZE[5] = SIZE[a], SIZE[b], SIZE[c], SIZE[d], SIZE[e]
   STRIDE[1], STRIDE[2], STRIDE[3], STRIDE[4], STRIDE[5] = STRIDE[a], STRIDE[b], STRIDE[c], STRIDE[d], STRIDE[e]
   return view(x, rank, x._offset)
end

function views.unfold(x, dim, length, step)
   if x._rank == 5 or not hasDimension(x, dim) then return nil end
   local size, stride = sizeOf(x, dim), strideOf(x, dim)
   if not (isWithin(length, 1, size) and isWithin(step, 1, size)) then return nil end
   local rank = x._rank + 1
   draft.load(x)
   SIZE[dim], STRIDE[dim] = math.floor((size - length) / step) + 1, stride * step
   SIZE[rank], STRIDE[rank] = length, stride
   return view(x, rank, x._offset)
end

--- Five sizes, with `size` in the place of the first negative one.
local function fillIn(size, n1, n2, n3, n4, n5)
   if n1 < 0 then return size, n2, n3, n4, n5 end
   if n2 < 0 then return n1, size, n3, n4, n5 end
   if n3 < 0 then return n1, n2, size, n4, n5 end
   if n4 < 0 then return n1, n2, n3, size, n5 end
   return n1, n2, n3, n4, size
end

local function viewed(result, x, rank, n1, n2, n3, n4, n5)
   if not rank or rank < 1 then return nil end
   if x._gaps ~= 0 or not shapes.isInStorage(x) then return nil end
   local missing = -x._count / (n1 * n2 * n3 * n4 * n5)
   if missing % 1 ~= 0 then return nil end
   if missing > 0 then
      n1, n2, n3, n4, n5 = fillIn(missing, n1, n2, n3, n4, n5)
   end
   if n1 * n2 * n3 * n4 * n5 ~= x._count or min(n1, n2, n3, n4, n5) < 1 then return nil end
   return draft.dense(result, bySlot[x._slot], x._code, x._offset, rank, n1, n2, n3, n4, n5)
end

function views.view(result, x, a, b, c, d, e, more) return viewed(result, x, shapes.parse(-1, a, b, c, d, e, more)) end

function views.viewAs(result, x, y) return viewed(result, x, shapes.of(y)) end

--- Sets a size of the draft. Gives whether that was 1, or the same.
local function stretch(dim, size)
   local old = SIZE[dim]
   SIZE[dim] = size
   STRIDE[dim] = STRIDE[dim] * min(old - 1, 1)
   return (old - 1) * (old - size) == 0
end

local function expanded(result, x, rank, n1, n2, n3, n4, n5)
   if rank ~= x._rank or rank < 1 then return nil end
   draft.load(x)
   local isAllowed = stretch(1, n1) and stretch(2, n2) and stretch(3, n3) and stretch(4, n4) and stretch(5, n5)
   return isAllowed and view(x, rank, x._offset, result)
end

function views.expand(result, x, a, b, c, d, e, more) return expanded(result, x, shapes.parse(1, a, b, c, d, e, more)) end

function views.expandAs(result, x, y) return expanded(result, x, shapes.of(y)) end

--- Drops a dimension of the draft if its size is 1, unless another is `wanted`. Gives the rank that is left.
local function dropIfSingle(rank, dim, wanted)
   if dim > rank or SIZE[dim] > 1 then return rank end
   if wanted and wanted ~= dim then return rank end
   draft.drop(dim)
   return rank - 1
end

--- If only an element is left, this declines with false and its storage cell.
function views.squeezed(result, x, dim)
   if x._count < 1 then return nil end
   if dim and not hasDimension(x, dim) then return nil end
   draft.load(x)
   local rank = dropIfSingle(x._rank, 5, dim)
   rank = dropIfSingle(rank, 4, dim)
   rank = dropIfSingle(rank, 3, dim)
   rank = dropIfSingle(rank, 2, dim)
   rank = dropIfSingle(rank, 1, dim)
   if rank == 0 then return false, x._offset end
   return view(x, rank, x._offset, result)
end

function views.squeeze(result, x, dim) return (views.squeezed(result, x, dim)) end

function views.split(x, length, dim)
   dim = dim or 1
   if not (hasDimension(x, dim) and isWithin(length, 1, shapes.MAX_COUNT)) then return nil end
   local size = sizeOf(x, dim)
   if size / length >= MOST_PIECES then return nil end
   local pieces = {}
   for first = 1, size, length do
      pieces[#pieces + 1] = views.narrow(x, dim, first, min(length, size - first + 1))
   end
   return pieces
end

function views.chunk(x, count, dim)
   dim = dim or 1
   if not (hasDimension(x, dim) and isWithin(count, 1, MOST_PIECES)) then return nil end
   return views.split(x, math.ceil(sizeOf(x, dim) / count), dim)
end

return views
