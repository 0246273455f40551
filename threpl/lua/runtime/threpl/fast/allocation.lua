-- Constructors, resizing and copies.

local base = require 'threpl.fast.base'
local handles = require('threpl.call').handles
local records = require 'threpl.records'
local types = require 'threpl.types'

local allocation = {}

local resize, sizes, shape, op = base.resize, base.sizes, base.shape, base.op

function allocation.empty(code)
   return function()
      local N, S = base.N, base.S
      N[1], N[2], N[3], N[4], N[5], S[1], S[2], S[3], S[4], S[5] = 0, 1, 1, 1, 1, 0, 0, 0, 0, 0
      return handles.place(nil, records.NONE, code, 0, 0)
   end
end

function allocation.sized(code)
   return function(a, b, c, d, e, more) return resize(nil, code, true, sizes(1, a, b, c, d, e, more)) end
end

function allocation.resize(code)
   return function(x, a, b, c, d, e, more) return resize(x, code, true, sizes(1, a, b, c, d, e, more)) end
end

function allocation.resizeAs(code)
   return function(x, y) return resize(x, code, true, shape(y)) end
end

function allocation.storage(code)
   return function(_, size)
      local record = base.within(size, 1, 2 ^ 53) and records.allocate(code, size)
      if record then records.blank(record) end
      return record and handles.makeStorage(record)
   end
end

local function copyAs(code, x, limit)
   return code and x._count <= limit and base.start(x) and base.deliver(x, nil, code, shape(x))
end

function allocation.clone(code, limit)
   return function(x) return copyAs(code, x, limit) end
end

function allocation.contiguous(code, limit)
   return function(x) return x._gaps == 0 and x._rank > 0 and x or copyAs(code, x, limit) end
end

function allocation.convert(code, limit)
   local own = 'torch.' .. types.names[code] .. 'Tensor'
   return function(x, name)
      if not name then return own end
      return name == own and x or copyAs(types.codes[name], x, limit)
   end
end

for name, value in pairs { zeros = 0, ones = 1 } do
   allocation[name] = function(code)
      return function(result, a, b, c, d, e, more)
         result = resize(result, code, false, sizes(1, a, b, c, d, e, more))
         return result and op.fill(result, value)
      end
   end
end

function allocation.range(code, limit)
   return function(result, first, last, step)
      local size = math.floor((last - first) / step + 1)
      if result or size > limit or not (base.fits(first, code) and base.fits(last, code)) then return nil end
      if code < types.FLOAT and first % 1 + last % 1 + step % 1 ~= 0 then return nil end
      result = (last - first) / step >= 0 and math.abs(step) < 2 ^ 40 and resize(nil, code, false, sizes(1, size))
      local to = result and base.block(result)
      for i = 0, to and size - 1 or -1 do
         to[i] = i * step + first
      end
      return result
   end
end

return allocation
