-- nn.Decorator(module)
-- The base of containers that wrap one module. By itself it changes nothing.

local Decorator, parent = torch.class('nn.Decorator', 'nn.Container')

local METHODS = {
   updateOutput = 'output',
   updateGradInput = 'gradInput',
   accGradParameters = false,
   accUpdateGradParameters = false,
   sharedAccUpdateGradParameters = false,
}

function Decorator:__init(module)
   parent.__init(self)
   self.modules[1] = module
end

for method, field in pairs(METHODS) do
   Decorator[method] = function(self, ...)
      local result = parent.rethrowErrors(self, self.modules[1], 1, method, ...)
      if field then self[field] = result end
      return result
   end
end

function Decorator:__tostring__() return torch.type(self) .. ' @ ' .. tostring(self.modules[1]) end

--- Gives another class these methods, which pass everything to `self.modules[1]`.
function Decorator.decorate(class)
   for method in pairs(METHODS) do
      class[method] = Decorator[method]
   end
   class.__tostring__ = Decorator.__tostring__
end
