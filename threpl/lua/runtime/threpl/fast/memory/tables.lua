-- Tensors and storages from Lua's tables, and back.

local access = require 'threpl.fast.memory.access'
local bySlot = require('threpl.records').bySlot
local call = require 'threpl.call'
local newTable = require 'table.new'
local numbers = require 'threpl.fast.memory.numbers'
local results = require 'threpl.fast.memory.results'
local reuse = require 'threpl.fast.geometry.reuse'
local shapes = require 'threpl.fast.geometry.shapes'

local tables = { needsNumbers = true }

local rawtype, makeStorage = call.handles.rawtype, call.handles.makeStorage

--- The first entry of a table, if both are tables; or false.
local function firstTableIn(values)
   local first = values and rawget(values, 1)
   return rawtype(first) == 'table' and first
end

--- The lengths of the first tables at up to four levels.
local function sizesOf(values)
   local second = firstTableIn(values)
   local third = firstTableIn(second)
   local fourth = firstTableIn(third)
   if fourth then return #values, #second, #third, #fourth end
   if third then return #values, #second, #third end
   if second then return #values, #second end
   return #values
end

function tables.tensor(code)
   local new = call.operation('Tensor', 'new', 'method', code)
   --- Copies the tables along `dim`, if they are regular and every number can be stored as it is.
   local function pour(values, x, dim, data)
      local size, stride = shapes.size(x, dim), shapes.stride(x, dim)
      if rawtype(values) ~= 'table' or #values ~= size then return false end
      if dim < x._rank then
         for i = 1, size do
            if not pour(rawget(values, i), x, dim + 1, data + (i - 1) * stride) then return false end
         end
      else
         for i = 1, size do
            local value = rawget(values, i)
            if not numbers.fits(value, code) then return false end
            data[i - 1] = value
         end
      end
      return true
   end
   return function(values)
      if not shapes.areSizes(sizesOf(values)) then return nil end
      local x = new(sizesOf(values))
      results.skipZeroing(x)
      return pour(values, x, 1, access.elements(x)) and x
   end
end

function tables.storage(code)
   local tensor = tables.tensor(code)
   return function(_, values)
      if firstTableIn(values) then return nil end
      local x = tensor(values)
      return x and makeStorage(bySlot[x._slot])
   end
end

function tables.of_tensor(code, limit)
   local function nest(x, dim, data)
      local size, stride = shapes.size(x, dim), shapes.stride(x, dim)
      local values = newTable(size, 0)
      if dim == x._rank then
         for i = 1, size do
            values[i] = numbers.read(data, (i - 1) * stride, code)
         end
      else
         for i = 1, size do
            values[i] = nest(x, dim + 1, data + (i - 1) * stride)
         end
      end
      return values
   end
   return function(x) return access.addressIfSmall(x, limit) and nest(x, 1, bySlot[x._slot].data + x._offset) end
end

function tables.of_storage(code, limit)
   local nest = tables.of_tensor(code, limit)
   return function(storage)
      local all = reuse.whole(storage)
      return all and nest(all)
   end
end

return tables
