-- Routines for the nn kernels that are not elementwise, and that small networks spend their time in.

local access = require 'threpl.fast.memory.access'
local isTensor = require('threpl.call').handles.isTensor
local native = require 'threpl.fast.memory.native'
local numbers = require 'threpl.fast.memory.numbers'
local op = require('threpl.call').operations.Tensor
local picking = require 'threpl.fast.memory.picking'
local results = require 'threpl.fast.memory.results'
local shapes = require 'threpl.fast.geometry.shapes'
local types = require 'threpl.types'

local layers = { needsNumbers = true }

local addressOf, elementsOf, pairsWith = access.address, access.elements, access.pairsWith
local asElement, scratch, isFloat = numbers.asElement, results.scratch, types.isFloat
local INDEX_TYPES = types.column('indexType')

--- Class or row numbers, which nn takes in any type, as contiguous indices for x, if they are from 1 to `size`; or nil.
local function asIndices(labels, x, size, limit)
   if not access.addressIfSmall(labels, limit) then return nil end
   return picking.checked(results.packed(3, INDEX_TYPES[x._code], labels), size, limit)
end

--- A pointer to the targets, their number and the number of classes, if each is a plain class number; or nil.
local function plainTargets(scores, target, weights, ignored, isSpatial, limit)
   if weights or isSpatial or scores._rank > 2 or not elementsOf(scores) then return nil end
   local classes = shapes.size(scores, scores._rank)
   if shapes.isWithin(ignored, 1, classes) then return nil end
   if not isTensor(target) then
      if not shapes.isWithin(target, 1, classes) then return nil end
      target = op.fill(scratch(3, INDEX_TYPES[scores._code], shapes.vector(1)), target)
   end
   if target._rank ~= 1 or target._count * classes ~= scores._count then return nil end
   target = asIndices(target, scores, classes, limit)
   if target and access.areApart(target, scores) then return elementsOf(target), target._count, classes end
end

function layers.nll(code, limit)
   local sum = isFloat[code] and native.reducer('add', code)
   if not sum then return nil end
   return function(x, target, weights, averages, ignored, isSpatial)
      local targets, rows, classes = plainTargets(x, target, weights, ignored, isSpatial, limit)
      if not targets then return nil end
      local picked = scratch(1, code, shapes.vector(rows))
      local from, to = elementsOf(x), elementsOf(picked)
      for row = 0, rows - 1 do
         to[row] = numbers.read(from, row * classes + tonumber(targets[row]) - 1, code)
      end
      local total = sum(addressOf(picked), rows)
      if averages then total = total / rows end
      return 0 - asElement(total, code), rows
   end
end

function layers.nll_backward(code, limit)
   if not isFloat[code] then return nil end
   return function(out, target, weights, averages, ignored, isSpatial)
      local targets, rows, classes = plainTargets(out, target, weights, ignored, isSpatial, limit)
      if not targets then return nil end
      local to = elementsOf(op.zero(out))
      local slope = averages and -1 / rows or -1
      for row = 0, rows - 1 do
         to[row * classes + tonumber(targets[row]) - 1] = slope
      end
      return true
   end
end

function layers.drop(code, limit)
   if not isFloat[code] then return nil end
   return function(out, x, noise, keep, rescales)
      local isChance = keep > 0 and keep <= 1
      if not (isChance and x._count <= limit and pairsWith(noise, x) and pairsWith(x, out)) then return nil end
      op.bernoulli(noise, keep)
      op.div(noise, rescales and keep or 1)
      return (op.cmul(out, x, noise))
   end
end

function layers.look_up(code, limit)
   return function(out, weight, labels)
      if weight._rank ~= 2 or weight._code ~= code then return nil end
      if out._count ~= labels._count * weight._n2 or not elementsOf(out) then return nil end
      local rows = asIndices(labels, weight, weight._n1, limit)
      return rows and op.index(op.view(out, -1, weight._n2), weight, 1, op.view(rows, -1))
   end
end

function layers.accumulate_rows(code, limit)
   local add, width = isFloat[code] and native.binary('add', code), types.widths[code]
   if not add then return nil end
   local function arePlain(total, gradient, count)
      if total._rank ~= 2 or gradient._code ~= code or gradient._count ~= count * total._n2 then return false end
      return elementsOf(total) and elementsOf(gradient) and access.areApart(total, gradient)
   end
   return function(total, gradient, labels, scale, padding, isByFrequency)
      if isByFrequency or not arePlain(total, gradient, labels._count) then return nil end
      local rows = asIndices(labels, total, total._n1, limit)
      if not rows then return nil end
      if scale ~= 1 then gradient = op.mul(op.clone(gradient), scale) end
      local places, length = elementsOf(rows), total._n2
      for i = 0, rows._count - 1 do
         local row = tonumber(places[i])
         local to = addressOf(total) + (row - 1) * length * width
         if row ~= padding then add(length, to, width, addressOf(gradient) + i * length * width, width, to, width) end
      end
      return true
   end
end

return layers
