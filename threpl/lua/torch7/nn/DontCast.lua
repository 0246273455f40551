-- nn.DontCast(module, [castin], [castout], [moduleType])
-- Keeps a module in its own tensor type when the network around it is converted. With `castin` its input is
-- converted for it, and with `castout`, which defaults to `castin`, its output is converted back.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local DontCast, parent = torch.class('nn.DontCast', 'nn.Decorator')

--- The type of the first tensor in a nested table.
local function typeWithin(value)
   if torch.isTensor(value) then return value:type() end
   for _, entry in pairs(torch.type(value) == 'table' and value or {}) do
      local found = typeWithin(entry)
      if found then return found end
   end
end

--- A deep copy of `value` in another type, which reuses the tensors of `old`.
local function cast(old, value, typeName)
   if torch.isTensor(value) then
      local result = torch.type(old) == typeName and old or torch.getmetatable(typeName).new()
      return result:resize(value:size()):copy(value)
   end
   if torch.type(value) ~= 'table' then return value end
   local result = {}
   for key, entry in pairs(value) do
      result[key] = cast(type(old) == 'table' and old[key], entry, typeName)
   end
   return result
end

function DontCast:__init(module, castin, castout, moduleType)
   parent.__init(self, module)
   if castout == nil then castout = castin end
   self.castin, self.castout, self.moduleType = castin, castout, moduleType and nn.utils.checkType(moduleType)
   if (castin or castout) and not moduleType then
      self.moduleType = typeWithin(module.output)
         or typeWithin(module:parameters())
         or expect.fail(self, "cannot tell the module's tensor type: give it as the fourth argument")
   end
end

local function inward(self, isWanted, buffer, value)
   if not isWanted or typeWithin(value) == self.moduleType then return value end
   self[buffer] = cast(self[buffer], value, self.moduleType)
   return self[buffer]
end

local function outward(self, isWanted, field, value)
   self[field] = isWanted and cast(self[field], value, typeWithin(self[field]) or self._type) or value
   return self[field]
end

local function run(self, method, input, gradOutput, amount)
   return self:rethrowErrors(
      self.modules[1],
      1,
      method,
      inward(self, self.castin, '_input', input),
      gradOutput and inward(self, self.castout, '_gradOutput', gradOutput),
      amount
   )
end

function DontCast:updateOutput(input) return outward(self, self.castout, 'output', run(self, 'updateOutput', input)) end

function DontCast:updateGradInput(input, gradOutput)
   return outward(self, self.castin, 'gradInput', run(self, 'updateGradInput', input, gradOutput))
end

for _, method in ipairs { 'accGradParameters', 'accUpdateGradParameters', 'sharedAccUpdateGradParameters' } do
   DontCast[method] = function(self, ...) run(self, method, ...) end
end

--- Chooses the type of the results that are converted. The module itself stays as it is.
function DontCast:type(typeName)
   if not typeName then return self._type end
   self._type = nn.utils.checkType(typeName)
   if self.castout then self.output = cast(nil, self.output, self._type) end
   if self.castin then self.gradInput = cast(nil, self.gradInput, self._type) end
   return self
end

function DontCast:clearState()
   self._input, self._gradOutput = nil, nil
   return parent.clearState(self)
end
