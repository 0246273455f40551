-- nn.Criterion()
-- The base of loss functions. A subclass defines updateOutput and updateGradInput.

local nn = require 'nn'

local Criterion = torch.class('nn.Criterion')

function Criterion:__init()
   self.output, self.gradInput = 0, torch.Tensor()
end

--- Computes the loss, keeps it in `self.output` and returns it. Subclasses override this.
function Criterion:updateOutput(input, target) end -- luacheck: no unused args

--- Computes `self.gradInput` and returns it. Subclasses override this.
function Criterion:updateGradInput(input, target) end -- luacheck: no unused args

--- The loss, as a number.
function Criterion:forward(input, target) return self:updateOutput(input, target) end

--- The gradient of the loss with respect to the input. The next call overwrites it.
function Criterion:backward(input, target) return self:updateGradInput(input, target) end

function Criterion:__call__(input, target)
   local loss = self:forward(input, target)
   self.output = loss
   self.gradInput = self:backward(input, target)
   return loss, self.gradInput
end

--- A deep copy.
function Criterion:clone() return torch.deserialize(torch.serialize(self)) end

--- Converts every tensor to a type such as 'torch.FloatTensor'.
function Criterion:type(typeName, cache)
   nn.utils.checkType(typeName)
   cache = cache or {}
   for name, value in pairs(self) do
      self[name] = nn.utils.recursiveType(value, typeName, cache)
   end
   return self
end

for method, element in pairs { float = 'Float', double = 'Double', cuda = 'Cuda' } do
   Criterion[method] = function(self) return self:type('torch.' .. element .. 'Tensor') end
end
