-- nn.Module()
-- The base of every layer. A subclass defines updateOutput, updateGradInput and, if it has
-- parameters, accGradParameters.

local nn = require 'nn'
local flatten = require 'nn.support.flat_parameters'

local Module = torch.class('nn.Module')

function Module:__init()
   self.output, self.gradInput = torch.Tensor(), torch.Tensor()
   self._type = self.output:type()
end

--- Computes `self.output` from the input, and returns it. Subclasses override this, and users call `forward`.
function Module:updateOutput() return self.output end

--- Computes `self.gradInput` from the input and the gradient at the output, and returns it.
function Module:updateGradInput() return self.gradInput end

--- Adds `scale` times the parameters' gradients to `gradWeight` and `gradBias`.
function Module:accGradParameters(input, gradOutput, scale) end -- luacheck: no unused args

--- Draws the parameters afresh.
function Module:reset() end

--- The output for an input. The next call overwrites it, so clone what you want to keep.
function Module:forward(input) return self:updateOutput(input) end

--- After `forward` on the same input: adds to the parameters' gradients, and returns the input's.
function Module:backward(input, gradOutput, scale)
   self:updateGradInput(input, gradOutput)
   self:accGradParameters(input, gradOutput, scale or 1)
   return self.gradInput
end

--- Like `backward`, but takes a step of gradient descent instead of storing the gradients.
function Module:backwardUpdate(input, gradOutput, learningRate)
   self:updateGradInput(input, gradOutput)
   self:accUpdateGradParameters(input, gradOutput, learningRate)
   return self.gradInput
end

function Module:__call__(input, gradOutput)
   self:forward(input)
   if not gradOutput then return self.output end
   self:backward(input, gradOutput)
   return self.output, self.gradInput
end

--- Subtracts `learningRate` times their gradients from the parameters.
function Module:accUpdateGradParameters(input, gradOutput, learningRate)
   local update = self.shared and self.sharedAccUpdateGradParameters or self.defaultAccUpdateGradParameters
   update(self, input, gradOutput, learningRate)
end

--- Updates by letting `accGradParameters` add straight into the parameters.
function Module:defaultAccUpdateGradParameters(input, gradOutput, learningRate)
   local kept = { self.gradWeight, self.gradBias }
   self.gradWeight, self.gradBias = self.weight, self.bias
   local ok, problem = pcall(self.accGradParameters, self, input, gradOutput, -learningRate)
   self.gradWeight, self.gradBias = kept[1], kept[2]
   if not ok then error(problem, 0) end
end

--- Updates by way of the gradient buffers, which is safe when parameters are shared.
function Module:sharedAccUpdateGradParameters(input, gradOutput, learningRate)
   if not self:parameters() then return end
   self:zeroGradParameters()
   self:accGradParameters(input, gradOutput, 1)
   self:updateParameters(learningRate)
end

--- A list of the parameter tensors and a list of their gradients, or nothing if there are none.
function Module:parameters()
   local weight, bias = self.weight, self.bias
   if weight and bias then return { weight, bias }, { self.gradWeight, self.gradBias } end
   if weight or bias then return { weight or bias }, { self[weight and 'gradWeight' or 'gradBias'] } end
end

--- Zeroes the parameters' gradients, which `backward` adds to.
function Module:zeroGradParameters()
   local _, gradients = self:parameters()
   for _, gradient in ipairs(gradients or {}) do
      gradient:zero()
   end
end

--- Subtracts `learningRate` times the accumulated gradients from the parameters.
function Module:updateParameters(learningRate)
   local parameters, gradients = self:parameters()
   for i, parameter in ipairs(parameters or {}) do
      parameter:add(-learningRate, gradients[i])
   end
end

--- Moves a list of tensors onto one new storage, and returns a vector of all of it.
function Module.flatten(tensors) return flatten.gather(tensors) end
Module._flattenTensorBuffer = {} -- GPU packages write to it

--- Two vectors that view all parameters and all gradients. Each call moves them, so call it once.
function Module:getParameters()
   local parameters, gradients = self:parameters()
   local values, slopes = flatten.plan(parameters or {}), flatten.plan(gradients or {})
   if values.count ~= slopes.count then
      error(
         string.format(
            'check that you are sharing parameters and gradParameters: there are %d parameters ' .. 'and %d gradients',
            values.count,
            slopes.count
         )
      )
   end
   for i = 1, #(parameters or {}) do
      if values.offsets[i] ~= slopes.offsets[i] then
         error('misaligned parameter at ' .. i .. ': it is not shared in the same way as its gradient')
      end
   end
   return Module.flatten(parameters), Module.flatten(gradients)
end

--- Switches on what only applies in training, such as dropout.
function Module:training() self.train = true end

--- Switches off what only applies in training.
function Module:evaluate() self.train = false end

--- Makes the named fields, such as 'weight' and 'gradWeight', view those of another module.
function Module:share(other, ...)
   for _, name in ipairs { ... } do
      if self[name] ~= nil then
         if not (torch.isTensor(self[name]) and torch.isTensor(other[name])) then
            error(
               string.format(
                  "cannot share '%s': it must be a tensor in both %s and %s",
                  name,
                  torch.type(self),
                  torch.type(other)
               )
            )
         end
         self[name]:set(other[name])
         self.shared, other.shared = true, true
      end
   end
   return self
end

-- While `clone` runs: for each module, the fields that it is about to share, and so need not copy.
local withheld = {}

local function withhold(module, names)
   if module.share == Module.share then
      withheld[module] = names
   else
      for _, child in ipairs(module.modules or {}) do
         withhold(child, names)
      end
   end
end

local function fieldsOf(module)
   local fields = {}
   for name, value in pairs(module) do
      fields[name] = value
   end
   for _, name in ipairs(withheld[module] or {}) do
      if torch.isTensor(fields[name]) then fields[name] = fields[name].new() end
   end
   return fields
end

--- Writes the module's fields to a torch.File, as `torch.save` does.
function Module:write(file)
   local fields = fieldsOf(self)
   -- This hook and `_afterRead` are for fields that files hold in another form. Unlike a class's own `write` and
   -- `read`, they leave `clone` free to copy the fields as they are.
   if self._beforeWrite then self:_beforeWrite(fields) end
   file:writeObject(fields)
end

--- Reads the fields that `write` wrote.
function Module:read(file)
   for name, value in pairs(file:readObject()) do
      self[name] = value
   end
   if self._afterRead then self:_afterRead() end
end

local write, read = Module.write, Module.read

local function plainFields(object)
   return object.write == write and object.read == read and not (object.__write or object.__read) and fieldsOf(object)
end

local function duplicate(module)
   return require('torch.copying').deep(module, plainFields) or torch.deserialize(torch.serialize(module))
end

--- A deep copy. Fields that are named, such as 'weight' and 'bias', are shared instead.
function Module:clone(...)
   if ... == nil then return duplicate(self) end
   withhold(self, { ... })
   local ok, copy = pcall(duplicate, self)
   withheld = {}
   if not ok then error(copy, 0) end
   copy:share(self, ...)
   return copy
end

--- Converts every tensor to a type such as 'torch.FloatTensor'. With no argument, gives the current type.
function Module:type(typeName, cache)
   if not typeName then return self._type end
   local reported = nn.utils.checkType(typeName)
   cache = cache or {}
   for name, value in pairs(self) do
      self[name] = nn.utils.recursiveType(value, typeName, cache)
   end
   self._type = reported
   return self
end

--- Converts the module to single precision.
function Module:float(...) return self:type('torch.FloatTensor', ...) end

--- Converts the module to double precision.
function Module:double(...) return self:type('torch.DoubleTensor', ...) end

--- Converts the module to the GPU's type, which is single precision. Require cunn first.
function Module:cuda(...) return self:type('torch.CudaTensor', ...) end

--- Empties the outputs and working buffers, which makes a saved model smaller.
function Module:clearState() return nn.utils.clear(self, 'output', 'gradInput', '_spared') end

--- Calls a function on this module, and then on everything inside it.
function Module:apply(visit)
   visit(self)
   for _, child in ipairs(self.modules or {}) do
      child:apply(visit)
   end
end

--- Puts `substitute(module)` in the place of each module inside, and returns the substitute for this one.
function Module:replace(substitute)
   local replacement = substitute(self)
   for i, child in ipairs(self.modules or {}) do
      self.modules[i] = child:replace(substitute)
         or error('replace: the function must return a module, but gave nothing for ' .. torch.type(child))
   end
   return replacement
end

local function append(list, more)
   for _, entry in ipairs(more or {}) do
      list[#list + 1] = entry
   end
end

--- This module and everything inside it, as a flat list.
function Module:listModules()
   local all = { self }
   for _, child in ipairs(self.modules or {}) do
      append(all, child:listModules())
   end
   return all
end

--- The modules of a class such as 'nn.Linear', and a second list with the container of each.
function Module:findModules(typeName, container)
   local found, holders = {}, {}
   if torch.typename(self) == typeName then
      found[1], holders[1] = self, container or self
   end
   for _, child in ipairs(self.modules or {}) do
      local inner, innerHolders = child:findModules(typeName, self)
      append(found, inner)
      append(holders, innerHolders)
   end
   return found, holders
end
