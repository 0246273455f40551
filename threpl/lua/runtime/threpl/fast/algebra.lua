-- Routines that call NumPy's own BLAS directly, at any size, as Torch7 calls its.

local base = require 'threpl.fast.base'
local native = require 'threpl.fast.native'
local records = require 'threpl.records'
local service = require('threpl.call').service('bridge.shortcuts.native')
local types = require 'threpl.types'

local algebra = {}

local start, apart, op = base.start, base.apart, base.op
local ROW_MAJOR, PLAIN, TRANSPOSED = 101, 111, 112
local LARGEST = 2 ^ 31 - 1 -- some builds of BLAS count in 32 bits

-- R is the element type, and I the library's integer.
local PROTOTYPES = {
   ger = 'void (*)(int, I, I, R, N, I, N, I, N, I)',
   gemv = 'void (*)(int, int, I, I, R, N, I, N, I, R, N, I)',
   gemm = 'void (*)(int, int, int, I, I, I, R, N, I, N, I, R, N, I)',
}

--- The routine, or nil for integers and where NumPy's BLAS does not export it.
function algebra.blas(name, code)
   if code < types.FLOAT then return nil end
   local address, bits = service.blas((code == types.FLOAT and 's' or 'd') .. name)
   local words = { R = records.elements[code], I = bits == 64 and 'int64_t' or 'int32_t' }
   return native.pointer(PROTOTYPES[name]:gsub('[RI]', words), address)
end

--- A vector's first element and its step; or nil.
local function vector(x)
   if x._rank == 1 and x._s1 > 0 and x._extent < LARGEST then return start(x), x._s1 end
end

--- A matrix's first element, whether it lies by rows or by columns, and the step between those; or nil.
local function matrix(x)
   if x._rank ~= 2 or x._extent >= LARGEST then return nil end
   local n1, n2, s1, s2 = x._n1, x._n2, x._s1, x._s2
   if (s2 == 1 or n2 == 1) and (s1 >= n2 or n1 == 1) then return start(x), PLAIN, n1 == 1 and n2 or s1 end
   if (s1 == 1 or n1 == 1) and s2 >= n1 then return start(x), TRANSPOSED, s2 end
end

-- Each of these computes `res = beta * res + alpha * product`, or gives nil before writing anything.
-- Without a routine, it only checks.
local products = {}

function products.gemm(gemm, res, beta, alpha, a, b)
   local rows, inner, columns = a._n1, a._n2, b._n2
   if b._n1 ~= inner or res._n1 ~= rows or res._n2 ~= columns then return nil end
   local pa, orderA, stepA = matrix(a)
   local pb, orderB, stepB = matrix(b)
   local pr, order, step = matrix(res)
   if not (pa and pb and pr and gemm) then return pa and pb and pr and res end
   if order == PLAIN then
      gemm(ROW_MAJOR, orderA, orderB, rows, columns, inner, alpha, pa, stepA, pb, stepB, beta, pr, step)
   else
      orderA, orderB = PLAIN + TRANSPOSED - orderA, PLAIN + TRANSPOSED - orderB
      gemm(ROW_MAJOR, orderB, orderA, columns, rows, inner, alpha, pb, stepB, pa, stepA, beta, pr, step)
   end
   return res
end

function products.gemv(gemv, res, beta, alpha, a, v)
   local rows, columns = a._n1, a._n2
   if v._n1 ~= columns or res._n1 ~= rows then return nil end
   local pa, order, stepA = matrix(a)
   local pv, stepV = vector(v)
   local pr, step = vector(res)
   if not (pa and pv and pr and gemv) then return pa and pv and pr and res end
   if beta == 0 then op.zero(res) end -- some versions of gemv multiply by it, which would keep a NaN
   if order == TRANSPOSED then
      rows, columns = columns, rows
   end
   gemv(ROW_MAJOR, order, rows, columns, alpha, pa, stepA, pv, stepV, beta == 0 and 1 or beta, pr, step)
   return res
end

function products.ger(ger, res, beta, alpha, u, v)
   if res._n1 ~= u._n1 or res._n2 ~= v._n1 then return nil end
   local pu, stepU = vector(u)
   local pv, stepV = vector(v)
   local pr, order, step = matrix(res)
   if not (pu and pv and pr and ger) then return pu and pv and pr and res end
   if beta == 0 then
      op.zero(res)
   elseif beta ~= 1 then
      op.mul(res, beta)
   end
   if order == PLAIN then
      ger(ROW_MAJOR, u._n1, v._n1, alpha, pu, stepU, pv, stepV, pr, step)
   else
      ger(ROW_MAJOR, v._n1, u._n1, alpha, pv, stepV, pu, stepU, pr, step)
   end
   return res
end

local function added(name, product, rank)
   return function(code)
      local routine = algebra.blas(name, code)
      return routine
         and function(res, beta, x, alpha, a, b)
            -- BLAS skips the product when alpha is 0, and would hide its NaNs.
            res = base.element(alpha, code) ~= 0
               and x._rank == rank
               and start(x)
               and (res or base.resize(nil, code, false, base.shape(x)))
            if not (res and base.sameShape(res, x) and apart(res, a) and apart(res, b)) then return nil end
            if not rawequal(res, x) and beta ~= 0 then
               -- Whatever BLAS would refuse must be known before the result is overwritten.
               if not (apart(res, x) and product(nil, res, beta, alpha, a, b)) then return nil end
               op.copy(res, x)
            end
            return product(routine, res, beta, alpha, a, b)
         end
   end
end
algebra.addmm, algebra.addmv = added('gemm', products.gemm, 2), added('gemv', products.gemv, 1)
algebra.addr = added('ger', products.ger, 2)

local function plain(name, product, shapeOf)
   return function(code)
      local routine = algebra.blas(name, code)
      return routine
         and function(res, a, b)
            res = start(a) and start(b) and (res or base.resize(nil, code, false, shapeOf(a, b)))
            return res
               and res._rank == shapeOf(a, b)
               and apart(res, a)
               and apart(res, b)
               and product(routine, res, 0, 1, a, b)
         end
   end
end
algebra.mm = plain('gemm', products.gemm, function(a, b) return 2, a._n1, b._n2, 1, 1, 1 end)
algebra.mv = plain('gemv', products.gemv, function(a) return 1, a._n1, 1, 1, 1, 1 end)
algebra.ger = plain('ger', products.ger, function(u, v) return 2, u._n1, v._n1, 1, 1, 1 end)

function algebra.dot(code)
   local dot, cell, width = native.arrayFunction('dot', code), native.cell(code), types.widths[code]
   local function step(x) return x._gaps == 0 and width or x._rank == 1 and x._s1 * width end
   return function(x, y)
      if not (x._count == y._count and start(x) and start(y) and step(x) and step(y)) then return nil end
      dot(start(x), step(x), start(y), step(y), native.cells, x._count, 0)
      return base.read(cell, 0, code)
   end
end

function algebra.multiply(code)
   local dot, mv, mm = algebra.dot(code), algebra.mv(code), algebra.mm(code)
   return mv
      and mm
      and function(a, b)
         if a._rank == 1 then return b._rank == 1 and dot(a, b) end
         return (b._rank == 1 and mv or mm)(nil, a, b)
      end
end

return algebra
