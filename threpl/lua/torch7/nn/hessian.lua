-- nn.hessian: estimates of the Hessian's diagonal, for giving each parameter its own learning rate.
--
-- The estimate is backpropagation with every weight, input and slope squared, so each layer's own passes
-- compute it while its fields are exchanged for their squares.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local hessian = {}
nn.hessian = hessian

--- Calls a method while the module has the fields of `standIns`.
local function callWith(module, standIns, method, ...)
   local own = {}
   for name, value in pairs(standIns) do
      own[name], module[name] = module[name], value
   end
   local ok, problem = pcall(module[method], module, ...)
   for name in pairs(standIns) do
      module[name] = own[name]
   end
   if not ok then error(problem, 0) end
end

local function squared(module, name, x)
   module[name] = (module[name] or x.new()):cmul(x, x)
   return module[name]
end

--- Gives a module a buffer, named in `estimates`, for each of the named gradients that it has.
function hessian.initDiagHessianParameters(module, gradients, estimates)
   module.diagHessianInput = module.diagHessianInput or module.output.new()
   for i, name in ipairs(gradients) do
      module[estimates[i]] = module[estimates[i]] or module[name] and module[name]:clone():zero()
   end
end

--- Sets `module.diagHessianInput`. The named weights are squared into the fields named in `squares`.
function hessian.updateDiagHessianInput(module, input, diagHessianOutput, weights, squares)
   module.diagHessianInput = (module.diagHessianInput or input.new()):resizeAs(input):zero()
   local standIns = { gradInput = module.diagHessianInput }
   for i, name in ipairs(weights) do
      standIns[name] = squared(module, squares[i], module[name])
   end
   callWith(module, standIns, 'updateGradInput', input, diagHessianOutput)
   return module.diagHessianInput
end

--- The same, for a layer that works on each element by itself.
function hessian.updateDiagHessianInputPointWise(module, input, diagHessianOutput)
   local slopes = hessian.updateDiagHessianInput(module, input, diagHessianOutput:clone():fill(1), {}, {})
   return slopes:cmul(slopes):cmul(diagHessianOutput)
end

--- Adds to the fields named in `estimates`, as `accGradParameters` does to the named gradients.
function hessian.accDiagHessianParameters(module, input, diagHessianOutput, gradients, estimates)
   hessian.initDiagHessianParameters(module, gradients, estimates)
   local standIns, squares = { output = module.output:clone() }, squared(module, 'inputSq', input)
   for i, name in ipairs(gradients) do
      standIns[name] = module[estimates[i]]
   end
   callWith(module, standIns, 'updateOutput', squares) -- a script's own layer may keep something of its input
   callWith(module, standIns, 'accGradParameters', squares, diagHessianOutput, 1)
end

local GRADIENTS, ESTIMATES = { 'gradWeight', 'gradBias' }, { 'diagHessianWeight', 'diagHessianBias' }

local function extendLayers()
   for name in
      ([[Linear SpatialConvolution SpatialConvolutionLocal SpatialFullConvolution SpatialConvolutionMap
      SpatialFullConvolutionMap]]):gmatch('%a+')
   do
      local class = nn[name]
      function class:initDiagHessianParameters() hessian.initDiagHessianParameters(self, GRADIENTS, ESTIMATES) end
      function class:updateDiagHessianInput(input, diagHessianOutput)
         return hessian.updateDiagHessianInput(self, input, diagHessianOutput, { 'weight' }, { 'weightSq' })
      end
      function class:accDiagHessianParameters(input, diagHessianOutput)
         hessian.accDiagHessianParameters(self, input, diagHessianOutput, GRADIENTS, ESTIMATES)
      end
   end
   for _, name in ipairs { 'Tanh', 'TanhShrink', 'Square', 'Sqrt' } do
      nn[name].updateDiagHessianInput = hessian.updateDiagHessianInputPointWise
   end
   function nn.Reshape:updateDiagHessianInput(input, diagHessianOutput)
      self.diagHessianInput = diagHessianOutput:contiguous():viewAs(input)
      return self.diagHessianInput
   end
end

local function extendCriterions()
   function nn.MSECriterion:updateDiagHessianInput(input)
      self.diagHessianInput = input:clone():fill(self.sizeAverage and 2 / input:nElement() or 2)
      return self.diagHessianInput
   end
   nn.WeightedMSECriterion.updateDiagHessianInput = nn.MSECriterion.updateDiagHessianInput
   function nn.L1Cost:updateDiagHessianInput(input)
      self.diagHessianInput = input:ne(0):typeAs(input)
      return self.diagHessianInput
   end
end

local function extendSequential()
   local Sequential, parameters = nn.Sequential, nn.Sequential.parameters

   function Sequential:initDiagHessianParameters()
      self:applyToModules(function(child) child:initDiagHessianParameters() end)
   end

   for _, method in ipairs { 'updateDiagHessianInput', 'accDiagHessianParameters' } do
      Sequential[method] = function(self, input, estimate)
         for i = #self.modules, 1, -1 do
            local child = self.modules[i]
            estimate = child[method](child, i > 1 and self.modules[i - 1].output or input, estimate)
               or child.diagHessianInput
         end
         self.diagHessianInput = estimate
         return estimate
      end
   end

   function Sequential:parameters()
      local values, gradients = parameters(self)
      local estimates = {}
      for _, child in ipairs(self.modules) do
         local _, _, own = child:parameters()
         for _, estimate in ipairs(own or {}) do
            estimates[#estimates + 1] = estimate
         end
      end
      return values, gradients, estimates
   end
end

local function extendBases()
   local Module, parameters, getParameters = nn.Module, nn.Module.parameters, nn.Module.getParameters

   function Module:updateDiagHessianInput() expect.fail(self, 'updateDiagHessianInput() is undefined') end
   nn.Criterion.updateDiagHessianInput = Module.updateDiagHessianInput
   function Module.accDiagHessianParameters() end
   function Module.initDiagHessianParameters() end

   function Module:parameters()
      local values, gradients = parameters(self)
      if not values then return end
      local estimates = { self.weight and self.diagHessianWeight }
      estimates[#estimates + 1] = self.bias and self.diagHessianBias
      return values, gradients, estimates
   end

   function Module:getParameters()
      local values, gradients = getParameters(self)
      local _, _, estimates = self:parameters()
      return values, gradients, estimates and estimates[1] and Module.flatten(estimates) or nil
   end
end

local isEnabled = false

--- Gives layers `initDiagHessianParameters`, `updateDiagHessianInput` and `accDiagHessianParameters`.
--- `parameters` and `getParameters` then give the estimates as a third result.
function hessian.enable()
   if isEnabled then return end
   isEnabled = true
   extendBases()
   extendSequential()
   extendLayers()
   extendCriterions()
end

return hessian
