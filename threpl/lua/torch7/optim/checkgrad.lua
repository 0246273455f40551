-- Checks a gradient against central differences.

local common = require 'optim.common'
local optim = require 'optim'

-- A module's output is a tensor that its next call overwrites.
local function asNumber(value)
   if torch.isTensor(value) and value:nElement() == 1 then return value:sum() end
   return tonumber(value) or error('optim.checkgrad: the function should return one number, got ' .. torch.type(value))
end

--- The relative error of opfunc's gradient at x, then that gradient and its numerical estimate.
function optim.checkgrad(opfunc, x, eps)
   common.arguments('checkgrad', opfunc, x)
   if not x:isContiguous() then error('optim.checkgrad: the parameters should be contiguous') end
   eps = eps or 1e-7
   -- A copy, since most objectives write each gradient into the same tensor.
   local claimed = select(2, common.evaluate('checkgrad', opfunc, x)):clone():resize(x:size())
   local flat, slopes = x:view(-1), {}
   for i = 1, flat:size(1) do
      local original = flat[i]
      flat[i] = original + eps
      local above = asNumber((opfunc(x)))
      flat[i] = flat[i] - 2 * eps
      local below = asNumber((opfunc(x)))
      flat[i] = original
      slopes[i] = (above - below) / (2 * eps)
   end
   local estimate = claimed.new(slopes):resizeAs(claimed)
   return (claimed - estimate):norm() / (claimed + estimate):norm(), claimed, estimate
end
