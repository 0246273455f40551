-- nn.THNN
-- Stands in for the C library under Torch7's layers. Scripts may require it, but calling into it is an error.

local torch = require 'torch'
local nn = require 'nn'

local THNN = {}
nn.THNN = THNN

--- The pointer of a tensor, or nil for none.
function THNN.optionalTensor(x)
   return x and x:cdata()
end

local kernels = setmetatable({}, {__index = function(_, name)
   return function()
      error(string.format("THNN.%s is part of Torch7's C library, which threpl does not have: "
         .. "use the layer nn.%s or tensor methods instead", name, name:match('^[^_]*')))
   end
end})
torch.FloatTensor.THNN, torch.DoubleTensor.THNN = kernels, kernels

return THNN
