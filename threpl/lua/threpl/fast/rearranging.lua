-- Routines that cut up, join and reorder vectors and matrices. See `routines.lua`.

local allocation = require 'threpl.fast.allocation'
local base = require 'threpl.fast.base'
local loops = require 'threpl.fast.loops'
local records = require 'threpl.records'
local types = require 'threpl.types'

local rearranging = {}

local bySlot, within, copy, LIMIT = records.bySlot, base.within, base.builtIn.copy, loops.LIMIT
local isTensor = require('threpl.call').handles.isTensor
local narrow, subscript = base.builtIn.narrow, base.builtIn.subscript

local function fitsStorage(x) return x._extent <= bySlot[x._slot].size end

--- A result of this shape that shares nothing with x, or nil.
local function resultFor(result, x, ...)
   if result and result._id == x._id then return nil end
   result = allocation.result(result, x._code, ...)
   return result and base.apart(result, x) and result
end

function rearranging.sub()
   return function(x, a, b, c, d, more)
      if more or not b or c and not d or x._rank < (c and 2 or 1) then return nil end
      if not (within(a, 1, x._n1) and within(b, a, x._n1)) then return nil end
      if c and not (within(c, 1, x._n2) and within(d, c, x._n2)) then return nil end
      return (subscript(x, {{a, b}, c and {c, d}}))
   end
end

function rearranging.squeeze()
   return function(result, x)
      if result or x._rank < 1 or x._count == 1 then return nil end
      local key = {}
      for dim = 1, x._rank do key[dim] = base.axis(x, dim) == 1 and 1 or {} end
      return (subscript(x, key))
   end
end

function rearranging.split()
   return function(x, size, dim)
      if not (within(dim or 1, 1, x._rank) and within(size, 1, 2 ^ 53)) then return nil end
      local pieces, total = {}, base.axis(x, dim or 1)
      if total / size > 2 ^ 20 then return nil end
      for first = 1, total, size do
         pieces[#pieces + 1] = narrow(x, dim or 1, first, math.min(size, total - first + 1))
      end
      return pieces
   end
end

function rearranging.reshape()
   return function(result, x, ...)
      local rank, n1, n2, n3, n4 = base.shape(1, ...)
      if not rank or n1 * n2 * n3 * n4 ~= x._count or not fitsStorage(x) then return nil end
      result = resultFor(result, x, rank, n1, n2, n3, n4)
      return result and copy(result, x)
   end
end

function rearranging.cat_list(code)
   return function(result, parts, dim)
      local x, total = rawget(parts, 1), 0
      if result or not isTensor(x) or x._rank > 2 then return nil end
      if dim == -1 then dim = x._rank end
      if not within(dim, 1, x._rank) then return nil end
      for i = 1, #parts do
         local y = rawget(parts, i)
         if not (isTensor(y) and y._code == code and y._rank == x._rank and fitsStorage(y)) then return nil end
         if base.axis(x, 3 - dim) ~= base.axis(y, 3 - dim) then return nil end
         total = total + base.axis(y, dim)
      end
      result = allocation.new(code, x._rank, dim == 1 and total or x._n1, dim == 2 and total or x._n2, 1, 1)
      local first = 1
      for i = 1, result and #parts or 0 do
         local length = base.axis(parts[i], dim)
         copy(narrow(result, dim, first, length), parts[i])
         first = first + length
      end
      return result
   end
end

function rearranging.cat(code)
   local join = rearranging.cat_list(code)
   return function(result, x, y, dim) return join(result, {x, y}, dim) end
end

function rearranging.chunk()
   local split = rearranging.split()
   return function(x, pieces, dim)
      return within(dim or 1, 1, x._rank) and within(pieces, 1, 2 ^ 31)
         and split(x, math.ceil(base.axis(x, dim or 1) / pieces), dim)
   end
end

function rearranging.permute()
   return function(x, ...)
      local rank, a, b, c, d = base.shape(1, ...)
      if rank ~= x._rank then return nil end
      b, c, d = rank > 1 and b or 2, rank > 2 and c or 3, rank > 3 and d or 4
      if 2 ^ a + 2 ^ b + 2 ^ c + 2 ^ d ~= 30 then return nil end -- only 1 to 4, once each, give this sum
      if a == 1 and b == 2 and c == 3 then return x end
      local n1, s1 = base.axis(x, a)
      local n2, s2 = base.axis(x, b)
      local n3, s3 = base.axis(x, c)
      local n4, s4 = base.axis(x, d)
      return base.view(x, rank, x._offset, n1, n2, n3, n4, s1, s2, s3, s4)
   end
end

-- result[i][j] = x[$row][$column], all from 0
local PICK = [[
   local bySlot = ...
   return function(result, x, picks, step)
      local to, from = bySlot[result._slot].data, bySlot[x._slot].data
      for i = 0, result._n1 - 1 do
         local at, start = result._offset + i * result._s1, x._offset + ($row) * x._s1
         for j = 0, result._n2 - 1 do
            to[at + j * result._s2] = $read(from, start + ($column) * x._s2)
         end
      end
      return result
   end]]

local function picker(code, row, column)
   return loops.compile(PICK, {row = row, column = column, read = base.copier(code)}, bySlot)
end

local function isSmallMatrix(x) return x._rank >= 1 and x._rank <= 2 and x._code ~= types.HALF and fitsStorage(x) end

function rearranging.index(code)
   local byRow = picker(code, 'integer(picks, i * step) - 1', 'j')
   local byColumn = picker(code, 'i', 'integer(picks, j * step) - 1')
   return function(result, x, dim, indices)
      if not (isSmallMatrix(x) and within(dim, 1, x._rank) and indices._rank == 1 and fitsStorage(indices)) then
         return nil
      end
      local count, size, step = indices._count, base.axis(x, dim), indices._s1
      if count * x._count / size > 4 * LIMIT or result and result._id == indices._id then return nil end
      local picks = bySlot[indices._slot].data + indices._offset
      for i = 0, count - 1 do
         if not within(tonumber(picks[i * step]), 1, size) then return nil end
      end
      result = resultFor(result, x, x._rank, dim == 1 and count or x._n1, dim == 2 and count or x._n2, 1, 1)
      return result and fitsStorage(result) and base.apart(result, indices)
         and (dim == 1 and byRow or byColumn)(result, x, picks, step)
   end
end

function rearranging.repeatTensor(code)
   local tile = picker(code, 'i % x._n1', 'j % x._n2')
   return function(result, x, ...)
      local rank, down, across = base.shape(1, ...)
      if not (rank and rank <= 2 and rank >= x._rank and isSmallMatrix(x)) or x._count * down * across > LIMIT then
         return nil
      end
      if rank > x._rank then x = base.view(x, 2, x._offset, 1, x._n1, 1, 1, 0, x._s1, 0, 0) end
      result = resultFor(result, x, rank, x._n1 * down, x._n2 * across, 1, 1)
      return result and fitsStorage(result) and tile(result, x)
   end
end

return rearranging
