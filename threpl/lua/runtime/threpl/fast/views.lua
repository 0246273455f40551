-- Views.

local base = require 'threpl.fast.base'
local bySlot = require('threpl.records').bySlot
local elements = require 'threpl.fast.elements'

local views = { isDirect = true }

local min = math.min
local within, axis, draft, view, N, S = base.within, base.axis, base.draft, base.view, base.N, base.S

function views.alias(x) return x._rank >= 0 and base.alias(x) end
function views.set(x, y) return y._rank >= 0 and base.alias(y, x) end

function views.place(x, storage, offset, sizes, strides)
   local record, rank, n1, n2, n3, n4, n5 = bySlot[storage._slot], base.sizes(1, sizes)
   if not (rank and within(offset, 1, record.size)) then return nil end
   local result = base.dense(nil, record, record.code, offset - 1, rank, n1, n2, n3, n4, n5)
   if strides then
      local given, s1, s2, s3, s4, s5 = base.sizes(1, strides)
      if given ~= rank then return nil end
      S[1], S[2], S[3], S[4], S[5] = s1, s2 * min(S[2], 1), s3 * min(S[3], 1), s4 * min(S[4], 1), s5 * min(S[5], 1)
      view(result, rank, offset - 1, result)
   end
   return base.start(result) and (x and base.alias(result, x) or result)
end

function views.on_storage(storage, offset, sizes, strides) return views.place(nil, storage, offset, sizes, strides) end

function views.narrow(x, dim, first, length)
   if not within(dim, 1, x._rank) then return nil end
   local size, stride = axis(x, dim)
   if not (within(first, 1, size) and within(length, 1, size - first + 1)) then return nil end
   draft(x)
   N[dim] = length
   return view(x, x._rank, x._offset + (first - 1) * stride)
end

function views.select(x, dim, index)
   if not (within(dim, 1, x._rank) and within(index, 1, (axis(x, dim)))) then return nil end
   if dim == 1 then return elements.get_row(x, index) end
   draft(x)
   local offset = x._offset + (index - 1) * S[dim]
   base.drop(dim)
   return view(x, x._rank - 1, offset)
end

function views.sub(x, a, b, c, d, e, f, g, h, more)
   if more or not (h or not g and (f or not e and (d or not c and b))) then return nil end
   return elements.get_part(x, { { a, b }, c and { c, d }, e and { e, f }, g and { g, h } })
end

function views.transpose(x, a, b)
   if not (within(a, 1, x._rank) and within(b, 1, x._rank)) then return nil end
   draft(x)
   N[a], N[b], S[a], S[b] = N[b], N[a], S[b], S[a]
   return view(x, x._rank, x._offset)
end

function views.t(x) return x._rank == 2 and views.transpose(x, 1, 2) end

function views.permute(x, a, b, c, d, e, more)
   local rank = base.sizes(1, a, b, c, d, e, more)
   b, c, d, e = b or 2, c or 3, d or 4, e or 5
   -- Only 1 to 5, once each, give this sum.
   if rank ~= x._rank or 2 ^ a + 2 ^ b + 2 ^ c + 2 ^ d + 2 ^ e ~= 62 then return nil end
   if a == 1 and b == 2 and c == 3 and d == 4 then return x end
   draft(x)
   N[1], N[2], N[3], N[4], N[5] = N[a], N[b], N[c], N[d], N[e]
   S[1], S[2], S[3], S[4], S[5] = S[a], S[b], S[c], S[d], S[e]
   return view(x, rank, x._offset)
end

local function viewed(result, x, rank, n1, n2, n3, n4, n5)
   if not (rank and rank > 0 and x._gaps == 0 and base.start(x)) then return nil end
   local missing = -x._count / (n1 * n2 * n3 * n4 * n5)
   if missing > 0 then -- one size is -1, or several are
      if n1 < 0 then
         n1 = missing
      elseif n2 < 0 then
         n2 = missing
      elseif n3 < 0 then
         n3 = missing
      elseif n4 < 0 then
         n4 = missing
      else
         n5 = missing
      end
   end
   return missing % 1 == 0
      and n1 * n2 * n3 * n4 * n5 == x._count
      and min(n1, n2, n3, n4, n5) >= 1
      and base.dense(result, bySlot[x._slot], x._code, x._offset, rank, n1, n2, n3, n4, n5)
end

local function stretch(dim, size)
   local old = N[dim]
   N[dim], S[dim] = size, S[dim] * min(old - 1, 1)
   return (old - 1) * (old - size) == 0
end

local function expanded(result, x, rank, n1, n2, n3, n4, n5)
   draft(x)
   return rank == x._rank
      and rank > 0
      and stretch(1, n1)
      and stretch(2, n2)
      and stretch(3, n3)
      and stretch(4, n4)
      and stretch(5, n5)
      and view(x, rank, x._offset, result)
end

function views.view(result, x, a, b, c, d, e, more) return viewed(result, x, base.sizes(-1, a, b, c, d, e, more)) end
function views.viewAs(result, x, y) return viewed(result, x, base.shape(y)) end
function views.expand(result, x, a, b, c, d, e, more) return expanded(result, x, base.sizes(1, a, b, c, d, e, more)) end
function views.expandAs(result, x, y) return expanded(result, x, base.shape(y)) end

local function squeezed(rank, dim, wanted)
   if dim > rank or N[dim] > 1 or wanted and wanted ~= dim then return rank end
   base.drop(dim)
   return rank - 1
end

function views.squeeze(result, x, dim)
   if x._count < 1 or dim and not within(dim, 1, x._rank) then return nil end
   draft(x)
   local rank = squeezed(squeezed(squeezed(squeezed(squeezed(x._rank, 5, dim), 4, dim), 3, dim), 2, dim), 1, dim)
   if rank > 0 then return view(x, rank, x._offset, result) end
   return not result and elements.at(x, x._offset)
end

function views.split(x, size, dim)
   dim = dim or 1
   if not (within(dim, 1, x._rank) and within(size, 1, 2 ^ 53) and axis(x, dim) / size < 2 ^ 20) then return nil end
   local pieces, total = {}, axis(x, dim)
   for first = 1, total, size do
      pieces[#pieces + 1] = views.narrow(x, dim, first, min(size, total - first + 1))
   end
   return pieces
end

return views
