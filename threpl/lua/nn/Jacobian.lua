-- nn.Jacobian
-- Checks a module's gradients against finite differences. Each test returns the largest error.

local torch = require 'torch'
local nn = require 'nn'

local Jacobian = {}
nn.Jacobian = Jacobian

local function randomise(x, low, high)
   low, high = low or -2, high or 2
   return x:copy(torch.rand(x:nElement()):mul(high - low):add(low))
end

local function largestGap(a, b)
   return a:nElement() == 0 and 0 or (a - b):abs():max()
end

--- A matrix with a column for each output element: what `respond` gives for a gradient of 1 there.
local function byOutput(module, input, rows, respond)
   module:forward(input)
   local unit = module.output.new(module.output:size())
   local cells, matrix = unit:view(-1), torch.Tensor(rows, unit:nElement())
   for column = 1, cells:size(1) do
      cells:zero()[column] = 1
      matrix:select(2, column):copy(respond(unit))
   end
   return matrix
end

--- The Jacobian by backpropagation: of the input, or of `param`, whose gradient is `gradParam`.
function Jacobian.backward(module, input, param, gradParam)
   return byOutput(module, input, (param or input):nElement(), function(unit)
      module:zeroGradParameters()
      local gradInput = module:updateGradInput(input, unit)
      module:accGradParameters(input, unit)
      return param and gradParam or gradInput
   end)
end

--- For each output element, `param` after one `accUpdateGradParameters` step of size 1.
function Jacobian.backwardUpdate(module, input, param)
   local live = module:parameters()
   local saved = nn.utils.recursiveCopy({}, live)
   return byOutput(module, input, param:nElement(), function(unit)
      module:updateGradInput(input, unit)
      module:accUpdateGradParameters(input, unit, 1)
      local stepped = param:clone()
      nn.utils.recursiveCopy(live, saved)
      return stepped
   end)
end

--- The Jacobian by central differences: of the input, or of `param`.
function Jacobian.forward(module, input, param, step)
   param, step = param or input, step or 1e-6
   local matrix = torch.Tensor(param:nElement(), module:forward(input):nElement())
   local below, cells = torch.Tensor(matrix:size(2)), param:contiguous():view(-1)
   local function put(i, value)
      cells[i] = value
      if not param:isContiguous() then param:copy(cells) end
   end
   for i = 1, cells:size(1) do
      local centre = cells[i]
      put(i, centre - step)
      below:copy(module:forward(input))
      put(i, centre + step)
      matrix[i]:copy(module:forward(input)):add(-1, below)
      put(i, centre)
   end
   return matrix:div(2 * step)
end

--- What `backwardUpdate` should give, by central differences.
function Jacobian.forwardUpdate(module, input, param, step)
   local slopes = Jacobian.forward(module, input, param, step)
   return slopes:neg():add(torch.Tensor(param:nElement(), 1):copy(param):expandAs(slopes))
end

--- Tests the gradient of the input, which is first filled from [low, high).
function Jacobian.testJacobian(module, input, low, high, step)
   local estimate = Jacobian.forward(module, randomise(input, low, high), input, step)
   return largestGap(estimate, Jacobian.backward(module, input))
end

--- Tests the gradient of a parameter, such as `module.weight` with `module.gradWeight`.
function Jacobian.testJacobianParameters(module, input, param, gradParam, low, high, step)
   local exact = Jacobian.backward(module, randomise(input, low, high), randomise(param, low, high), gradParam)
   return largestGap(exact, Jacobian.forward(module, input, param, step))
end

--- Tests what `accUpdateGradParameters` does to a parameter.
function Jacobian.testJacobianUpdateParameters(module, input, param, low, high, step)
   local exact = Jacobian.backwardUpdate(module, randomise(input, low, high), randomise(param, low, high))
   return largestGap(exact, Jacobian.forwardUpdate(module, input, param, step))
end

--- Tests that a cleared and saved module works as before. Returns the errors of both passes.
function Jacobian.testIO(module, input, low, high)
   local inputCopy = input:clone() -- in-place modules overwrite their arguments
   module:forward(input)
   local gradOutput = randomise(module.output:clone(), low, high)
   local function backward(subject, given)
      subject:zeroGradParameters()
      local gradient = gradOutput:clone()
      subject:updateGradInput(given, gradient)
      subject:accGradParameters(given, gradient)
      return subject.output:clone(), subject.gradInput:clone()
   end
   local output, gradInput = backward(module, input)
   if module:clearState() ~= module then error('clearState did not return self') end
   local loaded = torch.deserialize(torch.serialize(module))
   loaded:forward(inputCopy)
   local loadedOutput, loadedGradInput = backward(loaded, inputCopy)
   return largestGap(output, loadedOutput), largestGap(gradInput, loadedGradInput)
end

--- Tests each way of updating the field named `weight`, alone and shared. Returns a table of errors.
function Jacobian.testAllUpdate(module, input, weight, gradWeight)
   local rate, start = torch.uniform(0.1, 1), module[weight]:clone()
   local gradOutput = torch.rand(module:clone():forward(input):size()):typeAs(start)
   local function trained(count, isDirect)
      local copies = {module:clone()}
      for i = 2, count do
         copies[i] = module:clone()
         copies[i]:share(copies[1], weight)
      end
      local function each(method, ...)
         for _, copy in ipairs(copies) do copy[method](copy, ...) end
      end
      each('forward', input)
      each('zeroGradParameters')
      each('updateGradInput', input, gradOutput)
      if isDirect then
         each('accUpdateGradParameters', input, gradOutput, rate)
      else
         each('accGradParameters', input, gradOutput)
         each('updateParameters', rate)
      end
      return copies
   end
   local gradient, errors = trained(1)[1][gradWeight], {}
   for name, isDirect in pairs {accGradParameters = false, accUpdateGradParameters = true} do
      for count, suffix in ipairs {'', ' [shared]'} do
         local expected, total = start - gradient * (rate * count), 0
         for _, copy in ipairs(trained(count, isDirect)) do total = total + (expected - copy[weight]):norm() end
         errors[name .. suffix] = total
      end
   end
   return errors
end

return Jacobian
