-- Routines for 2D convolutions so small that the trip to Python would cost more than they do. Each sample's windows
-- are copied out as the columns of a matrix.
--
-- A `job` has the sizes of one call. The result of a sample is `outputs` by `area`, in rows of `wide`. A window has
-- `depth` cells, in planes of `kH` by `kW`, and moves `down` and `across`. If there is padding, `padded` has room for
-- a sample with it, and `inside` is the part of that for the sample.

local access = require 'threpl.fast.memory.access'
local blas = require 'threpl.fast.memory.blas'
local compiling = require 'threpl.fast.compiling'
local native = require 'threpl.fast.memory.native'
local op = require('threpl.call').operations.Tensor
local scratch = require('threpl.fast.memory.results').scratch
local shapes = require 'threpl.fast.geometry.shapes'
local types = require 'threpl.types'

local convolution = { needsNumbers = true }

local floor, addressOf, elementsOf, sizeOf = math.floor, access.address, access.elements, shapes.size
local ROW_MAJOR, PLAIN, TRANSPOSED = blas.ROW_MAJOR, blas.PLAIN, blas.TRANSPOSED

local function sample(x, i)
   if x._rank == 3 then return x end
   return (op.select(x, 1, i))
end

local function arePlain(x, y, weight)
   if not shapes.isWithin(x._rank, 3, 4) or y._rank ~= x._rank then return false end
   if y._code ~= x._code or weight._code ~= x._code then return false end
   return elementsOf(x) and elementsOf(y) and elementsOf(weight)
end

--- Whether `count` windows, `step` apart, lie within a padded side.
local function windowsFit(count, step, window, side) return (count - 1) * step + window <= side end

--- Makes a routine from `pass(job, x, y, weight, bias, isFull, scale)`, which is called on each sample.
local function routine(code, limit, pass)
   local gemm, add, width = blas.find('gemm', code), native.binary('add', code), types.widths[code]
   if not (gemm and add) then return nil end
   local move, job = native.mover(width), { gemm = gemm }

   --- Copies the windows of a padded sample to the columns, or adds them back.
   function job.unfold(image, isBack)
      local wide, line, step = job.wide, image._n3 * width, job.across * width
      for tap = 0, job.depth - 1 do
         local row = floor(tap / job.kW)
         local plane = floor(row / job.kH)
         local at = addressOf(image) + (plane * image._n2 + row - plane * job.kH) * line + (tap - row * job.kW) * width
         local first = job.columns + tap * job.area * width
         for to = first, first + (job.area - 1) * width, wide * width do
            if isBack then
               add(wide, at, step, to, width, at, step)
            else
               move(wide, at, step, to, width)
            end
            at = at + job.down * line
         end
      end
   end

   return function(
      x,
      y,
      weight,
      bias,
      isFull,
      scale,
      groups,
      kH,
      dH,
      padH,
      dilationH,
      kW,
      dW,
      padW,
      dilationW,
      moreAxes
   )
      if groups ~= 1 then return nil end
      if moreAxes or dilationH ~= 1 or dilationW ~= 1 then return nil end
      if not (shapes.areSizes(kH, dH, kW, dW) and shapes.areSizes(padH + 1, padW + 1)) then return nil end
      if not arePlain(x, y, weight) then return nil end
      local rank = x._rank
      local batch = rank == 4 and x._n1 or 1
      local planes, high, wide = sizeOf(x, rank - 2), sizeOf(x, rank - 1), sizeOf(x, rank)
      local paddedHigh, paddedWide = high + 2 * padH, wide + 2 * padW
      job.outputs, job.area, job.wide = sizeOf(y, rank - 2), shapes.sliceLength(y, rank - 2), sizeOf(y, rank)
      job.depth, job.kH, job.kW = planes * kH * kW, kH, kW
      job.down, job.across = dH, dW
      if batch * math.max(job.depth * job.area, planes * paddedHigh * paddedWide) > limit then return nil end
      if not windowsFit(sizeOf(y, rank - 1), dH, kH, paddedHigh) then return nil end
      if not windowsFit(job.wide, dW, kW, paddedWide) then return nil end
      if y._count ~= batch * job.outputs * job.area or weight._count ~= job.outputs * job.depth then return nil end
      job.columns = addressOf(scratch(1, code, shapes.vector(job.depth * job.area)))
      job.padded = padH + padW > 0 and scratch(2, code, 3, planes, paddedHigh, paddedWide, 1, 1)
      job.inside = job.padded and op.narrow(op.narrow(job.padded, 2, padH + 1, high), 3, padW + 1, wide)
      for i = 1, batch do
         pass(job, sample(x, i), sample(y, i), addressOf(weight), bias, isFull, scale)
      end
      return true
   end
end

--- Fills each plane with its bias, or with 0.
local function startFrom(bias, planes)
   if not bias then return (op.zero(planes)) end
   local perPlane = op.view(op.contiguous(bias), -1, 1, 1)
   return (op.copy(planes, op.expandAs(perPlane, planes)))
end

local function fillColumns(job, x)
   if job.padded then
      op.zero(job.padded)
      op.copy(job.inside, x)
   end
   job.unfold(job.padded or x, false)
end

local function forward(job, x, y, weight, bias)
   fillColumns(job, x)
   local area, depth, to = job.area, job.depth, addressOf(startFrom(bias, y))
   job.gemm(ROW_MAJOR, PLAIN, PLAIN, job.outputs, area, depth, 1, weight, depth, job.columns, area, 1, to, area)
end

local function transposed(job, x, y, weight, bias)
   local area, depth, from = job.area, job.depth, addressOf(y)
   job.gemm(ROW_MAJOR, TRANSPOSED, PLAIN, depth, area, job.outputs, 1, weight, depth, from, area, 0, job.columns, area)
   job.unfold(startFrom(bias, job.padded or x), true)
   if job.padded then op.copy(x, job.inside) end
end

local function accumulate(job, x, y, to, gradBias, isFull, scale)
   fillColumns(job, x)
   local area, depth, from = job.area, job.depth, addressOf(y)
   job.gemm(ROW_MAJOR, PLAIN, TRANSPOSED, job.outputs, depth, area, scale, from, area, job.columns, area, 1, to, depth)
   if not gradBias then return end
   local gradOutput = isFull and x or y
   op.add(gradBias, scale, op.sum(op.view(gradOutput, gradBias._count, -1), 2))
end

for name, pass in pairs { forward = forward, transposed = transposed } do
   convolution[name] = function(code, limit)
      local run = compiling.copyOf(routine)(code, limit, pass)
      if not run then return nil end
      return function(x, y, weight, bias, ...) return (run(x, y, weight, bias, false, 1, ...)) end
   end
end

function convolution.accumulate(code, limit) return compiling.copyOf(routine)(code, limit, accumulate) end

return convolution
