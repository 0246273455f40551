-- The tensors that a layer keeps and reuses.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local buffers = {}

--- Makes `layer.gradInput` a table with a tensor of the size of each one in `inputs`, and gives it.
function buffers.gradInputs(layer, inputs)
   local list = layer.gradInput
   if type(list) ~= 'table' then
      list = {}
      layer.gradInput = list
   end
   for i = 1, #expect.list(layer, inputs) do
      local input, buffer = inputs[i], list[i]
      if not buffer or getmetatable(buffer) ~= getmetatable(input) then
         buffer = expect.tensor(layer, input).new()
         list[i] = buffer
      end
      buffer:resizeAs(input)
   end
   for i = #list, #inputs + 1, -1 do
      list[i] = nil
   end
   return list
end

--- `layer[name]` if it is a tensor of the type of `like`, and otherwise a new one that is put there.
function buffers.typed(layer, name, like)
   if getmetatable(layer[name]) ~= getmetatable(like) then layer[name] = like.new() end
   return layer[name]
end

--- Zeros in the nesting and the sizes of `value`, reusing `old`. What is not a tensor has no counterpart.
function buffers.zerosLike(old, value)
   if torch.isTensor(value) then
      return (getmetatable(old) == getmetatable(value) and old or value.new()):resizeAs(value):zero()
   end
   if torch.type(value) ~= 'table' then return nil end
   local zeros = torch.type(old) == 'table' and old or {}
   for key in pairs(zeros) do
      if value[key] == nil then zeros[key] = nil end
   end
   for key, entry in pairs(value) do
      zeros[key] = buffers.zerosLike(zeros[key], entry)
   end
   return zeros
end

--- A constructor's sizes as a new LongStorage. They are numbers, or one LongStorage.
function buffers.sizes(layer, ...)
   local sizes = torch.isStorage((...)) and (...):totable() or { ... }
   for i = 1, select('#', ...) do
      sizes[i] = expect.number(layer, sizes[i], 'each size')
   end
   return torch.LongStorage(sizes)
end

--- For a class whose output and gradInput hold its callers' tensors, which it must not clear or convert.
function buffers.borrowed(class)
   function class:clearState() return nn.utils.release(self, 'output', 'gradInput') end

   function class:type(typeName, cache)
      if typeName then
         self.output, self.gradInput = {}, {}
      end
      return nn.Module.type(self, typeName, cache)
   end
end

return buffers
