-- nn.Copy([inputType], [outputType], [forceCopy], [dontCast])
-- Converts between tensor types. Between equal types it copies only with forceCopy.
-- With dontCast, `type` leaves it alone.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local Copy, parent = torch.class('nn.Copy', 'nn.Module')

local function emptyOf(typeName)
   nn.utils.checkType(typeName)
   return torch.getmetatable(typeName).new()
end

function Copy:__init(inputType, outputType, forceCopy, dontCast)
   parent.__init(self)
   self.gradInput, self.output = emptyOf(inputType or self._type), emptyOf(outputType or self._type)
   self.dontCast, self.passesThrough = dontCast, not forceCopy and self.output:type() == self.gradInput:type()
end

local function carry(self, result, source, role)
   expect.tensor(self, source, role)
   if not (self.passesThrough and source:type() == result:type()) then
      return result:resize(source:size()):copy(source)
   end
   result:set(source)
   return source
end

function Copy:updateOutput(input) return carry(self, self.output, input) end

function Copy:updateGradInput(_, gradOutput) return carry(self, self.gradInput, gradOutput, 'gradOutput') end

function Copy:type(typeName, cache) return typeName and self.dontCast and self or parent.type(self, typeName, cache) end
