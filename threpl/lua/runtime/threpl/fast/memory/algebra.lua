-- Routines that call NumPy's own BLAS directly, at any size, as Torch7 calls its.

local access = require 'threpl.fast.memory.access'
local blas = require 'threpl.fast.memory.blas'
local native = require 'threpl.fast.memory.native'
local numbers = require 'threpl.fast.memory.numbers'
local op = require('threpl.call').operations.Tensor
local results = require 'threpl.fast.memory.results'
local shapes = require 'threpl.fast.geometry.shapes'
local types = require 'threpl.types'

local algebra = { needsNumbers = true }

local addressOf, areApart, matrix, vector = access.address, access.areApart, blas.matrix, blas.vector
local ROW_MAJOR, PLAIN, TRANSPOSED = blas.ROW_MAJOR, blas.PLAIN, blas.TRANSPOSED

-- Each of these computes `res = beta * res + alpha * product`, or gives nil before writing anything.
-- Without the function from BLAS, it only checks.
local products = {}

function products.gemm(gemm, res, beta, alpha, a, b)
   local rows, inner, columns = a._n1, a._n2, b._n2
   if b._n1 ~= inner or res._n1 ~= rows or res._n2 ~= columns then return nil end
   local atA, orderA, stepA = matrix(a)
   local atB, orderB, stepB = matrix(b)
   local at, order, step = matrix(res)
   if not (atA and atB and at) then return nil end
   if not gemm then return res end
   if order == PLAIN then
      gemm(ROW_MAJOR, orderA, orderB, rows, columns, inner, alpha, atA, stepA, atB, stepB, beta, at, step)
   else
      orderA, orderB = blas.flip(orderA), blas.flip(orderB)
      gemm(ROW_MAJOR, orderB, orderA, columns, rows, inner, alpha, atB, stepB, atA, stepA, beta, at, step)
   end
   return res
end

function products.gemv(gemv, res, beta, alpha, a, v)
   local rows, columns = a._n1, a._n2
   if v._n1 ~= columns or res._n1 ~= rows then return nil end
   local atA, order, stepA = matrix(a)
   local atV, stepV = vector(v)
   local at, step = vector(res)
   if not (atA and atV and at) then return nil end
   if not gemv then return res end
   if beta == 0 then -- some versions of gemv multiply by it, which would keep a NaN
      op.zero(res)
      beta = 1
   end
   if order == TRANSPOSED then
      rows, columns = columns, rows
   end
   gemv(ROW_MAJOR, order, rows, columns, alpha, atA, stepA, atV, stepV, beta, at, step)
   return res
end

local UNTHREADED, WORTH_THREADS = 8192, 2 ^ 19 -- elements

--- OpenBLAS starts threads for a matrix that takes one of them 4 microseconds, so it is given a few rows at a time.
local function addOuter(ger, width, rows, columns, alpha, atU, stepU, atV, stepV, at, step)
   local most = rows * columns < WORTH_THREADS and columns <= UNTHREADED and math.floor(UNTHREADED / columns) or rows
   for row = 0, rows - 1, most do
      local count = math.min(most, rows - row)
      ger(ROW_MAJOR, count, columns, alpha, atU + row * stepU * width, stepU, atV, stepV, at + row * step * width, step)
   end
end

function products.ger(ger, res, beta, alpha, u, v)
   if res._n1 ~= u._n1 or res._n2 ~= v._n1 then return nil end
   local atU, stepU = vector(u)
   local atV, stepV = vector(v)
   local at, order, step = matrix(res)
   if not (atU and atV and at) then return nil end
   if not ger then return res end
   if beta == 0 then
      op.zero(res)
   elseif beta ~= 1 then
      op.mul(res, beta)
   end
   if order == PLAIN then
      addOuter(ger, types.widths[res._code], u._n1, v._n1, alpha, atU, stepU, atV, stepV, at, step)
   else
      addOuter(ger, types.widths[res._code], v._n1, u._n1, alpha, atV, stepV, atU, stepU, at, step)
   end
   return res
end

local function isClearOf(res, a, b) return areApart(res, a) and areApart(res, b) end

--- The maker for `res = beta * x + alpha * product`, where x has this rank.
local function added(name, rank)
   local product = products[name]
   return function(code)
      local multiply = blas.find(name, code)
      if not multiply then return nil end
      return function(res, beta, x, alpha, a, b)
         -- BLAS skips the product when alpha is 0, and would hide its NaNs.
         if numbers.asElement(alpha, code) == 0 then return nil end
         if x._rank ~= rank or not addressOf(x) then return nil end
         res = res or results.resize(nil, code, shapes.of(x))
         if not (res and shapes.areSame(res, x) and isClearOf(res, a, b)) then return nil end
         if not rawequal(res, x) and beta ~= 0 then
            -- Whatever BLAS would refuse must be known before the result is overwritten.
            if not (areApart(res, x) and product(nil, res, beta, alpha, a, b)) then return nil end
            op.copy(res, x)
         end
         return product(multiply, res, beta, alpha, a, b)
      end
   end
end

algebra.addmm = added('gemm', 2)
algebra.addmv = added('gemv', 1)
algebra.addr = added('ger', 2)

--- The maker for `res = product`, whose shape is `shapeOf(a, b)`.
local function plain(name, shapeOf)
   local product = products[name]
   return function(code)
      local multiply = blas.find(name, code)
      if not multiply then return nil end
      return function(res, a, b)
         if not (addressOf(a) and addressOf(b)) then return nil end
         res = res or results.resize(nil, code, shapeOf(a, b))
         local rank = shapeOf(a, b)
         if not (res and res._rank == rank and isClearOf(res, a, b)) then return nil end
         return product(multiply, res, 0, 1, a, b)
      end
   end
end

algebra.mm = plain('gemm', function(a, b) return 2, a._n1, b._n2, 1, 1, 1 end)
algebra.mv = plain('gemv', function(a) return shapes.vector(a._n1) end)
algebra.ger = plain('ger', function(u, v) return 2, u._n1, v._n1, 1, 1, 1 end)

function algebra.dot(code)
   local dot, total, width = native.arrayFunction('dot', code), native.cell(code), types.widths[code]
   --- The bytes from each element to the next, if that is always the same.
   local function stepOf(x)
      if x._gaps == 0 then return width end
      return x._rank == 1 and x._s1 * width
   end
   return function(x, y)
      local atX, atY, stepX, stepY = addressOf(x), addressOf(y), stepOf(x), stepOf(y)
      if not (x._count == y._count and atX and atY and stepX and stepY) then return nil end
      dot(atX, stepX, atY, stepY, native.CELLS, x._count, 0)
      return numbers.read(total, 0, code)
   end
end

function algebra.multiply(code)
   local dot, mv, mm = algebra.dot(code), algebra.mv(code), algebra.mm(code)
   if not (mv and mm) then return nil end
   return function(a, b)
      if a._rank == 1 then return b._rank == 1 and dot(a, b) end
      if b._rank == 1 then return mv(nil, a, b) end
      return mm(nil, a, b)
   end
end

return algebra
