-- nn.SparseJacobian
-- nn.Jacobian for an input of indices and values. Only the values, in its second column, are varied.

local nn = require 'nn'

local Jacobian = nn.Jacobian

local SparseJacobian = {}
nn.SparseJacobian = SparseJacobian

for _, name in ipairs { 'backwardUpdate', 'forwardUpdate', 'testIO', 'testAllUpdate' } do
   SparseJacobian[name] = Jacobian[name]
end

--- The Jacobian by central differences: of the input's values, or of `param`.
function SparseJacobian.forward(module, input, param, step)
   return Jacobian.forward(module, input, param or input:select(2, 2), step)
end

--- The Jacobian by backpropagation: of the input's values, or of `param`, whose gradient is `gradParam`.
function SparseJacobian.backward(module, input, param, gradParam)
   local matrix = Jacobian.backward(module, input, param, gradParam)
   return param and matrix or matrix:view(input:size(1), input:size(2), -1):select(2, 2)
end

require('nn.support.jacobians').define(SparseJacobian, function(input) return input:select(2, 2) end)

return SparseJacobian
