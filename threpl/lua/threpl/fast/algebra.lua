-- Routines that call NumPy's own BLAS directly, at any size, as Torch7 calls its. See `routines.lua`.

local ffi = require 'ffi'
local allocation = require 'threpl.fast.allocation'
local base = require 'threpl.fast.base'
local loops = require 'threpl.fast.loops'
local records = require 'threpl.records'
local runtime = require('threpl.call').service('runtime')
local types = require 'threpl.types'

local algebra = {}

local bySlot, apart, block = records.bySlot, base.apart, base.block
local copy = base.builtIn.copy
local ROW_MAJOR, PLAIN, TRANSPOSED = 101, 111, 112

-- R is the element type, and N a 64-bit integer.
local PROTOTYPES = {
   dot = 'R (*)(N, const R*, N, const R*, N)',
   axpy = 'void (*)(N, R, const R*, N, R*, N)',
   ger = 'void (*)(int, N, N, R, const R*, N, const R*, N, R*, N)',
   gemv = 'void (*)(int, int, N, N, R, const R*, N, const R*, N, R, R*, N)',
   gemm = 'void (*)(int, int, int, N, N, N, R, const R*, N, const R*, N, R, R*, N)',
}
local found = {}

--- The routine, or nil for integers and where NumPy's BLAS does not export it.
local function blas(name, code)
   if code < types.FLOAT then return nil end
   local symbol = (code == types.FLOAT and 's' or 'd') .. name
   if found[symbol] == nil then
      local address = runtime.blas_routine(symbol)
      local prototype = PROTOTYPES[name]:gsub('[RN]', {R = records.elements[code], N = 'int64_t'})
      found[symbol] = address and ffi.cast(prototype, ffi.cast('intptr_t', address)) or false
   end
   return found[symbol] or nil
end

local function start(x)
   local record = bySlot[x._slot]
   return x._extent <= record.size and record.data + x._offset
end

--- A vector's first element and its step; or nil.
local function vector(x)
   if x._rank == 1 and x._s1 > 0 then return start(x), x._s1 end
end

--- A matrix's first element, whether it lies by rows or by columns, and the step between those; or nil.
local function matrix(x)
   if x._rank ~= 2 then return nil end
   local n1, n2, s1, s2 = x._n1, x._n2, x._s1, x._s2
   if (s2 == 1 or n2 == 1) and (s1 >= n2 or n1 == 1) then return start(x), PLAIN, n1 == 1 and n2 or s1 end
   if (s1 == 1 or n1 == 1) and s2 >= n1 then return start(x), TRANSPOSED, s2 end
end

local function flipped(order) return PLAIN + TRANSPOSED - order end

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
      orderA, orderB = flipped(orderA), flipped(orderB)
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
   if beta == 0 then -- some versions of gemv multiply by it, which would keep a NaN
      for i = 0, rows - 1 do pr[i * step] = 0 end
   end
   if order == TRANSPOSED then rows, columns = columns, rows end
   gemv(ROW_MAJOR, order, rows, columns, alpha, pa, stepA, pv, stepV, beta == 0 and 1 or beta, pr, step)
   return res
end

function products.ger(ger, res, beta, alpha, u, v)
   if beta ~= 1 or res._n1 ~= u._n1 or res._n2 ~= v._n1 then return nil end
   local pu, stepU = vector(u)
   local pv, stepV = vector(v)
   local pr, order, step = matrix(res)
   if not (pu and pv and pr and ger) then return pu and pv and pr and res end
   if order == PLAIN then
      ger(ROW_MAJOR, u._n1, v._n1, alpha, pu, stepU, pv, stepV, pr, step)
   else
      ger(ROW_MAJOR, v._n1, u._n1, alpha, pv, stepV, pu, stepU, pr, step)
   end
   return res
end

local function added(name)
   local product = products[name]
   return function(code)
      local routine = blas(name, code)
      return routine and function(res, beta, x, alpha, a, b)
         -- BLAS skips the product when alpha is 0, and would hide its NaNs.
         if alpha == 0 or not (res and base.sameShape(res, x) and apart(res, a) and apart(res, b)) then return nil end
         if not rawequal(res, x) and beta ~= 0 then
            -- Whatever BLAS would refuse must be known before the result is overwritten.
            if not (apart(res, x) and product(nil, res, beta, alpha, a, b)) then return nil end
            copy(res, x)
         end
         return product(routine, res, beta, alpha, a, b)
      end
   end
end
algebra.addmm, algebra.addmv, algebra.addr = added('gemm'), added('gemv'), added('ger')

local function plain(name, rank)
   local product = products[name]
   return function(code)
      local routine = blas(name, code)
      return routine and function(res, a, b)
         if a._rank ~= 2 or b._rank ~= rank then return nil end
         res = res or allocation.new(code, rank, a._n1, b._n2, 1, 1)
         return res and apart(res, a) and apart(res, b) and product(routine, res, 0, 1, a, b)
      end
   end
end
algebra.mm, algebra.mv = plain('gemm', 2), plain('gemv', 1)

function algebra.ger(code)
   local ger = blas('ger', code)
   return ger and function(res, u, v)
      res = not res and u._rank == 1 and v._rank == 1 and allocation.new(code, 2, u._n1, v._n1, 1, 1)
      return res and products.ger(ger, res, 1, 1, u, v)
   end
end

-- What `dot` returns must not be a NaN with a payload either (see `base.float`), so the operands are checked.
local DOT = [[
   local dot, block = ...
   return function(x, y)
      local count, px, py = x._count, block(x), block(y)
      if not (px and py) or y._count ~= count or count > $limit then return nil end
      for i = 0, count - 1 do
         local product = $read(px, i) * $read(py, i)
         if product ~= product then return nil end
      end
      return dot(count, px, 1, py, 1)
   end]]

function algebra.dot(code)
   local dot = blas('dot', code)
   return dot and loops.compile(DOT, {limit = loops.LIMIT, read = base.reader(code)}, dot, block)
end

function algebra.multiply(code)
   local dot, mv, mm = algebra.dot(code), algebra.mv(code), algebra.mm(code)
   return dot and function(a, b)
      if a._rank == 1 then return b._rank == 1 and dot(a, b) end
      if b._rank == 1 then return mv(nil, a, b) end
      return mm(nil, a, b)
   end
end

--- Below this, a loop costs less than the call.
local AXPY_FROM = 32
--- Up to here the result stays in the cache, so copying into it first costs less than the trip to NumPy.
local COPY_LIMIT = 10000

local function adding(sign, formula)
   return function(code, parameters)
      local axpy, loop = blas('axpy', code), loops.elementwise(formula, code, parameters)
      return loop and function(res, x, scale, y)
         local count = x._count
         local inPlace = rawequal(res, x)
         if axpy and res and count >= AXPY_FROM and scale ~= 0 and y._count == count and apart(res, y)
            and (inPlace or count <= COPY_LIMIT and base.sameShape(res, x) and apart(res, x)) then
            local pr, px, py = block(res), block(x), block(y)
            if pr and px and py then
               if not inPlace then ffi.copy(pr, px, count * types.widths[code]) end
               axpy(count, sign * scale, py, 1, pr, 1)
               return res
            end
         end
         return loop(res, x, scale, y)
      end
   end
end
algebra.add, algebra.subtract = adding(1, 'x + round(y * scale)'), adding(-1, 'x - round(y * scale)')

function algebra.power(code, parameters)
   local square = loops.elementwise('x * x', code, parameters)
   local general = loops.elementwise('x ^ exponent', code, parameters)
   return square and function(res, x, exponent)
      if exponent == 2 then return square(res, x, exponent) end
      -- The core has a formula of its own for some small powers.
      return (exponent * 2 % 1 ~= 0 or math.abs(exponent) > 3) and general(res, x, exponent)
   end
end

return algebra
