-- Tensors and storages from Lua's tables, and back.

local base = require 'threpl.fast.base'
local call = require 'threpl.call'
local newTable = require 'table.new'
local bySlot = require('threpl.records').bySlot
local types = require 'threpl.types'

local tables = {}

local rawtype, makeStorage, axis = call.handles.rawtype, call.handles.makeStorage, base.axis

local function firstOf(values)
   local first = values and rawget(values, 1)
   return rawtype(first) == 'table' and first
end

function tables.tensor(code)
   local new = call.operation('Tensor', 'new', 'method', code)
   --- Copies the tables along `dim`, if they are regular and every number can be stored as it is.
   local function pour(values, x, dim, data)
      local size, stride = axis(x, dim)
      if rawtype(values) ~= 'table' or #values ~= size then return false end
      if dim < x._rank then
         for i = 1, size do
            if not pour(rawget(values, i), x, dim + 1, data + (i - 1) * stride) then return false end
         end
      else
         for i = 1, size do
            local value = rawget(values, i)
            if not base.fits(value, code) then return false end
            data[i - 1] = value
         end
      end
      return true
   end
   return function(a)
      local b = firstOf(a)
      local c = firstOf(b)
      local d = firstOf(c)
      local sizes = { #a, b and #b or nil, c and #c or nil, d and #d or nil }
      if not base.sizes(1, unpack(sizes)) then return nil end
      local x = new(unpack(sizes))
      return pour(a, x, 1, (base.block(x))) and x
   end
end

function tables.storage(code)
   local tensor = tables.tensor(code)
   return function(_, values)
      local x = not firstOf(values) and tensor(values)
      return x and makeStorage(bySlot[x._slot])
   end
end

function tables.of_tensor(code, limit)
   local function nest(x, dim, data)
      local size, stride = axis(x, dim)
      local values = newTable(size, 0)
      if dim == x._rank then
         for i = 1, size do
            values[i] = base.read(data, (i - 1) * stride, code)
         end
      else
         for i = 1, size do
            values[i] = nest(x, dim + 1, data + (i - 1) * stride)
         end
      end
      return values
   end
   return code ~= types.HALF
      and function(x) return x._count <= limit and base.start(x) and nest(x, 1, bySlot[x._slot].data + x._offset) end
end

function tables.of_storage(code, limit)
   local nest = tables.of_tensor(code, limit)
   return nest and function(storage) return base.whole(storage) and nest(base.whole(storage)) end
end

return tables
