-- nn.Jacobian
-- Checks a module's gradients against finite differences. Each test returns the largest error.

local nn = require 'nn'
local jacobians = require 'nn.support.jacobians'

local Jacobian = {}
nn.Jacobian = Jacobian

local randomise, largestGap = jacobians.randomise, jacobians.largestGap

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

jacobians.define(Jacobian, function(input) return input end)

--- After nn.hessian.enable: the named estimate, for a loss of half the output's sum of squares.
function Jacobian.backwardDiagHessian(module, input, estimate)
   local ones = module:forward(input):clone():fill(1)
   for _, own in ipairs((select(3, module:parameters()))) do
      own:zero()
   end
   module:updateDiagHessianInput(input, ones)
   module:accDiagHessianParameters(input, ones)
   return module[estimate]
end

--- What that should be if the module is linear: the squares of the named gradient, summed over the outputs.
function Jacobian.linearModuleDiagHessian(module, input, gradient)
   local total = gradient ~= 'gradInput' and module[gradient] or nil
   return Jacobian.backward(module, input, total, total):pow(2):sum(2):view(-1)
end

--- Tests an estimate such as 'diagHessianWeight' against its gradient, such as 'gradWeight'.
function Jacobian.testDiagHessian(module, input, gradient, estimate, low, high)
   module:initDiagHessianParameters()
   local found = Jacobian.backwardDiagHessian(module, randomise(input, low, high), estimate)
   return largestGap(found, Jacobian.linearModuleDiagHessian(module, input, gradient))
end

for _, name in ipairs { 'Input', 'Weight', 'Bias' } do
   Jacobian['testDiagHessian' .. name] = function(module, input, low, high)
      return Jacobian.testDiagHessian(module, input, 'grad' .. name, 'diagHessian' .. name, low, high)
   end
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
      local copies = { module:clone() }
      for i = 2, count do
         copies[i] = module:clone()
         copies[i]:share(copies[1], weight)
      end
      local function each(method, ...)
         for _, copy in ipairs(copies) do
            copy[method](copy, ...)
         end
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
   for name, isDirect in pairs { accGradParameters = false, accUpdateGradParameters = true } do
      for count, suffix in ipairs { '', ' [shared]' } do
         local expected, total = start - gradient * (rate * count), 0
         for _, copy in ipairs(trained(count, isDirect)) do
            total = total + (expected - copy[weight]):norm()
         end
         errors[name .. suffix] = total
      end
   end
   return errors
end

return Jacobian
