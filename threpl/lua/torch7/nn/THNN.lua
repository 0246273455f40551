-- nn.THNN
-- Stands in for the C library under Torch7's layers, which a project's own layers call as `input.THNN.Name(...)`.

local nn = require 'nn'
local types = require 'threpl.types'

local THNN = {}
nn.THNN = THNN

--- The pointer of a tensor, or nil for none.
function THNN.optionalTensor(x) return x and x:cdata() or nil end

function THNN.getState() end

local kernels = setmetatable({}, {
   __index = function(known, name)
      known[name] = type(name) == 'string' and require('nn.support.thnn_kernels').kernel(name) or nil
      return rawget(known, name)
   end,
})
THNN.kernels = {}
for code, record in ipairs(types.all) do
   local class = types.Tensor[code]
   if record.isFloat and record.hasArithmetic then
      class.THNN, THNN.kernels[class.__typename] = kernels, kernels
   end
end

function THNN.runKernel(name, typeName, ...)
   return (THNN.kernels[typeName] or error('Unsupported tensor type: ' .. tostring(typeName)))[name](...)
end

if jit then
   require('ffi').cdef 'typedef void THNNState; typedef struct THGenerator THGenerator;'
else -- with no pointers, a tensor stands for itself
   for _, class in ipairs(types.Tensor) do
      class.cdata = function(x) return x end
   end
end

return THNN
