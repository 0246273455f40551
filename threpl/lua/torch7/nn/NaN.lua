-- nn.NaN(module, [id])
-- Raises an error as soon as a module's results hold a NaN, and says where it came from.

local NaN, parent = torch.class('nn.NaN', 'nn.Decorator')

local lastId = 0

--- The next of the numbers that tell these layers apart.
function NaN.newId()
   lastId = lastId + 1
   return lastId
end

function NaN:__init(module, id)
   parent.__init(self, module)
   self.id = id or NaN.newId()
end

--- Whether a tensor, or a nested table of them, holds a NaN.
function NaN:recursiveIsNaN(value)
   if torch.isTensor(value) then return value:dim() > 0 and value:ne(value):any() end
   if type(value) ~= 'table' then return value ~= value end
   for _, entry in pairs(value) do
      if self:recursiveIsNaN(entry) then return true end
   end
   return false
end

local function refuse(self, role, value)
   if self:recursiveIsNaN(value) then error(string.format('NaN found in %s of module :\n%s', role, tostring(self))) end
end

function NaN:updateOutput(input)
   local output = parent.updateOutput(self, input)
   if self:recursiveIsNaN(output) then
      refuse(self, 'input', input)
      refuse(self, 'parameters', self:parameters())
      refuse(self, 'output', output)
   end
   return output
end

function NaN:updateGradInput(input, gradOutput)
   local gradInput = parent.updateGradInput(self, input, gradOutput)
   if self:recursiveIsNaN(gradInput) then
      refuse(self, 'gradOutput', gradOutput)
      refuse(self, 'gradInput', gradInput)
   end
   return gradInput
end

function NaN:accGradParameters(...)
   parent.accGradParameters(self, ...)
   refuse(self, 'gradParameters', select(2, self:parameters()))
end

function NaN:__tostring__() return string.format('%s(%s) @ %s', torch.type(self), self.id, tostring(self.modules[1])) end
