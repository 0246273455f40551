-- Routines for 2D convolutions so small that the trip to Python would cost more than they do. Each sample's windows
-- are copied out as the columns of a matrix.

local algebra = require 'threpl.fast.algebra'
local base = require 'threpl.fast.base'
local native = require 'threpl.fast.native'
local types = require 'threpl.types'

local convolution = {}

local floor, op, start, block, scratch, sizes = math.floor, base.op, base.start, base.block, base.scratch, base.sizes
local axis, ROW_MAJOR, PLAIN, TRANSPOSED = base.axis, 101, 111, 112

local function sample(x, i) return x._rank == 4 and op.select(x, 1, i) or x end

--- Makes a routine from `pass(job, x, y, weight, bias, ...)`, which is called on each sample.
local function routine(code, limit, pass)
   local gemm, add, width = algebra.blas('gemm', code), native.binary('add', code), types.widths[code]
   local move, job = native.mover(width), { gemm = gemm }
   --- Copies the windows of a padded sample to the columns, or adds them back.
   function job.unfold(image, columns, isBack)
      local wide, line, step = job.wide, image._n3 * width, job.across * width
      for tap = 0, job.depth - 1 do
         local row = floor(tap / job.kW)
         local plane = floor(row / job.kH)
         local at = start(image) + (plane * image._n2 + row - plane * job.kH) * line + (tap - row * job.kW) * width
         for to = columns + tap * job.area * width, columns + ((tap + 1) * job.area - 1) * width, wide * width do
            if isBack then
               add(wide, at, step, to, width, at, step)
            else
               move(wide, at, step, to, width)
            end
            at = at + job.down * line
         end
      end
   end
   return gemm
      and add
      and function(x, y, weight, bias, full, scale, kH, dH, padH, gapH, kW, dW, padW, gapW, more)
         local rank = x._rank
         if
            more
            or gapH ~= 1
            or gapW ~= 1
            or not (
               base.within(rank, 3, 4)
               and y._rank == rank
               and sizes(1, kH, dH, kW, dW)
               and sizes(1, padH + 1, padW + 1)
               and block(x)
               and block(y)
               and block(weight)
            )
         then
            return nil
         end
         local batch, planes, high, wide = rank == 4 and x._n1 or 1, axis(x, rank - 2), axis(x, rank - 1), axis(x, rank)
         job.outputs, job.wide, job.area = axis(y, rank - 2), axis(y, rank), base.inner(y, rank - 2)
         job.depth, job.kH, job.kW, job.down, job.across = planes * kH * kW, kH, kW, dH, dW
         if
            batch * math.max(job.depth * job.area, planes * (high + 2 * padH) * (wide + 2 * padW)) > limit
            or (axis(y, rank - 1) - 1) * dH + kH > high + 2 * padH
            or (job.wide - 1) * dW + kW > wide + 2 * padW
            or y._count ~= batch * job.outputs * job.area
            or weight._count ~= job.outputs * job.depth
            or y._code ~= code
            or weight._code ~= code
         then
            return nil
         end
         job.columns = start(scratch(1, code, sizes(1, job.depth * job.area)))
         job.padded = padH + padW > 0 and scratch(2, code, sizes(1, planes, high + 2 * padH, wide + 2 * padW))
         job.inside = job.padded and op.narrow(op.narrow(job.padded, 2, padH + 1, high), 3, padW + 1, wide)
         for i = 1, batch do
            pass(job, sample(x, i), sample(y, i), start(weight), bias, full, scale)
         end
         return true
      end
end

local function spread(bias, x)
   return bias and op.copy(x, op.expandAs(op.view(op.contiguous(bias), -1, 1, 1), x)) or op.zero(x)
end

local function unfold(job, x)
   if job.padded then
      op.zero(job.padded)
      op.copy(job.inside, x)
   end
   job.unfold(job.padded or x, job.columns, false)
end

local PASSES = {}

function PASSES.forward(job, x, y, weight, bias)
   unfold(job, x)
   job.gemm(
      ROW_MAJOR,
      PLAIN,
      PLAIN,
      job.outputs,
      job.area,
      job.depth,
      1,
      weight,
      job.depth,
      job.columns,
      job.area,
      1,
      start(spread(bias, y)),
      job.area
   )
end

function PASSES.transposed(job, x, y, weight, bias)
   job.gemm(
      ROW_MAJOR,
      TRANSPOSED,
      PLAIN,
      job.depth,
      job.area,
      job.outputs,
      1,
      weight,
      job.depth,
      start(y),
      job.area,
      0,
      job.columns,
      job.area
   )
   job.unfold(spread(bias, job.padded or x), job.columns, true)
   if job.padded then op.copy(x, job.inside) end
end

for name, pass in pairs(PASSES) do
   convolution[name] = function(code, limit)
      local run = base.own(routine)(code, limit, pass)
      return run and function(x, y, weight, bias, ...) return (run(x, y, weight, bias, false, 1, ...)) end
   end
end

function convolution.accumulate(code, limit)
   return base.own(routine)(code, limit, function(job, x, y, gradWeight, gradBias, full, scale)
      unfold(job, x)
      job.gemm(
         ROW_MAJOR,
         PLAIN,
         TRANSPOSED,
         job.outputs,
         job.depth,
         job.area,
         scale,
         start(y),
         job.area,
         job.columns,
         job.area,
         1,
         gradWeight,
         job.depth
      )
      if gradBias then op.add(gradBias, scale, op.sum(op.view(full and x or y, gradBias._count, -1), 2)) end
   end)
end

return convolution
