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

--- The nesting of `value`, with `make(old tensor, tensor)` for each tensor. What is not a tensor has no counterpart.
local function mirrored(old, value, make)
   if torch.isTensor(value) then return make(old, value) end
   if torch.type(value) ~= 'table' then return nil end
   local mirror = torch.type(old) == 'table' and old or {}
   for key in pairs(mirror) do
      if value[key] == nil then mirror[key] = nil end
   end
   for key, entry in pairs(value) do
      mirror[key] = mirrored(mirror[key], entry, make)
   end
   return mirror
end

local function sizedLike(old, x) return (getmetatable(old) == getmetatable(x) and old or x.new()):resizeAs(x) end
local function zeroed(old, x) return sizedLike(old, x):zero() end
local function copied(old, x) return sizedLike(old, x):copy(x) end

--- Zeros in the nesting, the types and the sizes of `value`, reusing `old`.
function buffers.zerosLike(old, value) return mirrored(old, value, zeroed) end

--- A deep copy of `value`, reusing `old`.
function buffers.copyOf(old, value) return mirrored(old, value, copied) end

--- Adds each tensor of `value` to its counterpart in `sum`, and gives `sum`. What has none yet is copied.
function buffers.accumulate(sum, value)
   if sum == nil then return buffers.copyOf(nil, value) end
   if torch.isTensor(sum) and torch.isTensor(value) then
      -- The gradients of an input of indices can be of any type.
      return sum:add(getmetatable(sum) == getmetatable(value) and value or value:typeAs(sum))
   end
   if torch.type(sum) ~= 'table' or torch.type(value) ~= 'table' then
      error(('cannot add the gradients %s and %s'):format(expect.shape(sum), expect.shape(value)))
   end
   for key, entry in pairs(value) do
      sum[key] = buffers.accumulate(sum[key], entry)
   end
   return sum
end

local function sharesStorage(x, result) return result and x:storage() == result:storage() end

--- `source`, or a copy if writing to `result` could change it. Scripts put neighbours' buffers on one storage.
function buffers.apart(source, result) return sharesStorage(source, result) and source:clone() or source end

--- For `updateGradInput`: the gradOutput, as a copy that the layer keeps if its gradInput is about to overwrite it.
function buffers.spareGradient(layer, gradOutput)
   layer._spared = sharesStorage(gradOutput, layer.gradInput) and gradOutput:clone() or nil
   return layer._spared or gradOutput
end

--- For `accGradParameters`: the gradOutput as it was before that.
function buffers.sparedGradient(layer, gradOutput)
   return sharesStorage(gradOutput, layer.gradInput) and layer._spared or gradOutput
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
