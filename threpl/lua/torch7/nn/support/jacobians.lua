-- The tests that nn.Jacobian and nn.SparseJacobian build on their own ways of finding a Jacobian.

local jacobians = {}

--- Fills `x` from [low, high), by default [-2, 2).
function jacobians.randomise(x, low, high)
   low, high = low or -2, high or 2
   return x:copy(torch.rand(x:nElement()):mul(high - low):add(low))
end

function jacobians.largestGap(a, b) return a:nElement() == 0 and 0 or (a - b):abs():max() end

local randomise, largestGap = jacobians.randomise, jacobians.largestGap

--- Gives either table its tests. `varied(input)` views the part of an input that has a gradient.
function jacobians.define(Jacobian, varied)
   --- Tests the gradient of the input, which is first filled from [low, high).
   function Jacobian.testJacobian(module, input, low, high, step)
      local estimate = Jacobian.forward(module, input, randomise(varied(input), low, high), step)
      return largestGap(estimate, Jacobian.backward(module, input))
   end

   --- Tests the gradient of a parameter, such as `module.weight` with `module.gradWeight`.
   function Jacobian.testJacobianParameters(module, input, param, gradParam, low, high, step)
      randomise(varied(input), low, high)
      local exact = Jacobian.backward(module, input, randomise(param, low, high), gradParam)
      return largestGap(exact, Jacobian.forward(module, input, param, step))
   end

   --- Tests what `accUpdateGradParameters` does to a parameter.
   function Jacobian.testJacobianUpdateParameters(module, input, param, low, high, step)
      randomise(varied(input), low, high)
      local exact = Jacobian.backwardUpdate(module, input, randomise(param, low, high))
      return largestGap(exact, Jacobian.forwardUpdate(module, input, param, step))
   end
end

return jacobians
