-- NumPy's own BLAS, and tensors as it takes them.

local addressOf = require('threpl.fast.memory.access').address
local native = require 'threpl.fast.memory.native'
local service = require('threpl.call').service('bridge.shortcuts.native')
local types = require 'threpl.types'

local ROW_MAJOR, PLAIN, TRANSPOSED = 101, 111, 112
local LARGEST_EXTENT = 2 ^ 31 - 1 -- some builds of BLAS count in 32 bits

local blas = { ROW_MAJOR = ROW_MAJOR, PLAIN = PLAIN, TRANSPOSED = TRANSPOSED }

-- R is the element type, and I the library's integer.
local PROTOTYPES = {
   ger = 'void (*)(int, I, I, R, N, I, N, I, N, I)',
   gemv = 'void (*)(int, int, I, I, R, N, I, N, I, R, N, I)',
   gemm = 'void (*)(int, int, int, I, I, I, R, N, I, N, I, R, N, I)',
}
local PREFIXES = { float = 's', double = 'd' }

--- The function for an element type; or nil if there is none, or NumPy's BLAS does not export it.
function blas.find(name, code)
   local cType = types.all[code].cType
   if not PREFIXES[cType] then return nil end
   local address, bits = service.blas(PREFIXES[cType] .. name)
   local words = { R = cType, I = bits == 64 and 'int64_t' or 'int32_t' }
   return native.pointer(PROTOTYPES[name]:gsub('[RI]', words), address)
end

--- A vector's address and its step; or nil.
function blas.vector(x)
   if x._rank == 1 and x._s1 > 0 and x._extent < LARGEST_EXTENT then return addressOf(x), x._s1 end
end

--- A matrix's address, whether it lies by rows or by columns, and the step between those; or nil.
function blas.matrix(x)
   if x._rank ~= 2 or x._extent >= LARGEST_EXTENT then return nil end
   local rows, columns, down, across = x._n1, x._n2, x._s1, x._s2
   if across == 1 or columns == 1 then
      if rows == 1 then return addressOf(x), PLAIN, columns end
      if down >= columns then return addressOf(x), PLAIN, down end
   end
   if (down == 1 or rows == 1) and across >= rows then return addressOf(x), TRANSPOSED, across end
end

function blas.flip(order) return PLAIN + TRANSPOSED - order end

return blas
