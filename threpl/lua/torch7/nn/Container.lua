-- nn.Container()
-- The base of modules that hold others, in the list `modules`.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local failures = require 'nn.support.failures'

local Container, parent = torch.class('nn.Container', 'nn.Module')

local handler = failures.handler

function Container:__init(...)
   parent.__init(self, ...)
   self.modules = {}
end

--- Appends a module, and returns the container.
function Container:add(module)
   self.modules[#self.modules + 1] = module
   return self
end

--- The module at a position.
function Container:get(index) return self.modules[index] end

--- The number of modules directly inside.
function Container:size() return #self.modules end

--- Calls a method of the child at `index`. An error in it will name the child and its position.
function Container:rethrowErrors(module, index, method, ...)
   local ok, result = xpcall(expect.module(self, module)[method], handler, module, ...)
   if ok then return result end
   failures.raise(result, string.format('In %d module of %s', index, torch.type(self)), module, method, ...)
end

--- Calls a function on each module directly inside.
function Container:applyToModules(visit)
   for _, child in ipairs(self.modules) do
      visit(child)
   end
end

for _, method in ipairs { 'zeroGradParameters', 'updateParameters', 'reset' } do
   Container[method] = function(self, argument)
      self:applyToModules(function(child) child[method](child, argument) end)
   end
end

for _, mode in ipairs { 'training', 'evaluate' } do
   Container[mode] = function(self)
      self:applyToModules(function(child) child[mode](child) end)
      parent[mode](self)
   end
end

function Container:share(other, ...)
   if #(other.modules or {}) < #self.modules then
      expect.fail(
         self,
         'cannot share its %d modules with a %s of %d',
         #self.modules,
         torch.type(other),
         #(other.modules or {})
      )
   end
   for i, child in ipairs(self.modules) do
      child:share(other.modules[i], ...)
   end
   return self
end

local function collect(list, value)
   if torch.type(value) ~= 'table' then
      list[#list + 1] = value
   else
      for _, entry in ipairs(value) do
         collect(list, entry)
      end
   end
end

function Container:parameters()
   local parameters, gradients = {}, {}
   for _, child in ipairs(self.modules) do
      local own, ownGradients = child:parameters()
      collect(parameters, own)
      collect(gradients, ownGradients)
   end
   return parameters, gradients
end

function Container:clearState()
   for _, child in ipairs(self.modules or {}) do
      child:clearState()
   end
   return nn.utils.release(self, 'output', 'gradInput')
end
