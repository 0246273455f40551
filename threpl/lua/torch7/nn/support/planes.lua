-- Shape checks for layers whose data is `[batch x] planes x ...`. The kernels rely on them.
-- Sizes are plain lists here.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local planes = {}

local fail = expect.fail

function planes.sizes(x)
   local sizes = {}
   for dim = 1, x:dim() do
      sizes[dim] = x:size(dim)
   end
   return sizes
end

local function hasSizes(x, sizes)
   if x:dim() ~= #sizes then return false end
   for dim = 1, #sizes do
      if x:size(dim) ~= sizes[dim] then return false end
   end
   return true
end

function planes.text(sizes) return table.concat(sizes, 'x') end

--- Gives `input` if it is a floating-point tensor of the layer's own type.
function planes.real(layer, input)
   expect.like(layer, input, layer.output)
   if not expect.isReal(input) then fail(layer, 'works on Float and Double tensors, not %s', torch.type(input)) end
   return input
end

--- The sizes of a tensor with `rank` dimensions besides the planes and the batch.
function planes.ranked(layer, input, rank)
   local sizes = planes.sizes(expect.tensor(layer, input))
   if #sizes ~= rank + 1 and #sizes ~= rank + 2 then
      fail(layer, '%dD or %dD (batch mode) input expected, but got %s', rank + 1, rank + 2, planes.text(sizes))
   end
   return sizes
end

--- The same, for an input that must also have the layer's type.
function planes.input(layer, input, rank) return planes.ranked(layer, planes.real(layer, input), rank) end

--- Checks the number of planes, which `sizes[dim]` gives.
function planes.count(layer, sizes, dim, wanted)
   if sizes[dim] == wanted then return end
   local needed = { unpack(sizes) }
   needed[dim] = wanted
   fail(layer, 'size mismatch: the input is %s, but the layer needs %s', planes.text(sizes), planes.text(needed))
end

--- Gives `x` if it has exactly these sizes.
function planes.sized(layer, x, sizes, role)
   if hasSizes(expect.tensor(layer, x, role), sizes) then return x end
   fail(layer, 'size mismatch: the %s is %s, but the output is %s', role, expect.shape(x), planes.text(sizes))
end

--- Gives `gradOutput` if it fits an output of these sizes.
function planes.gradient(layer, gradOutput, sizes)
   return planes.sized(layer, expect.like(layer, gradOutput, layer.output, 'gradOutput'), sizes, 'gradOutput')
end

--- A field such as 'bias' as a vector of `count` elements, or nil if the layer lacks it.
function planes.vector(layer, name, count)
   local x = layer[name]
   if not x then return nil end
   if expect.like(layer, x, layer.output, name):nElement() ~= count then
      fail(layer, 'size mismatch: the %s is %s, but there are %d planes', name, expect.shape(x), count)
   end
   return x:dim() == 1 and x or x:view(count)
end

--- Sizes `result` for a kernel to fill, and gives `source` first: copied, if that would overwrite it.
function planes.prepare(source, result, sizes) return buffers.apart(source, result), result:resize(unpack(sizes)) end

--- The layer's `indices` as Longs, where its output is. Converting the layer changes their type, and old files vary.
function planes.indices(layer)
   local class = expect.indexClass(layer.output)
   layer.indices = layer.indices and layer.indices:type(class.__typename) or class.new()
   return layer.indices
end

--- The `indices` that a forward pass left for an output of these sizes.
function planes.keptIndices(layer, sizes)
   local indices = planes.indices(layer)
   if hasSizes(indices, sizes) then return indices end
   fail(
      layer,
      'call forward on this input first: the indices are %s, but its output is %s',
      expect.shape(indices),
      planes.text(sizes)
   )
end

--- Gives a setting as a whole number of at least `least`. Fractions are dropped, as in Torch7.
function planes.whole(layer, value, name, least)
   local number = tonumber(value)
   if number and number >= least and number < 2 ^ 31 then return number - number % (number < 0 and -1 or 1) end
   fail(
      layer,
      '%s must be a number%s, but is %s',
      name,
      least >= 0 and ' of at least ' .. least or '',
      number or expect.describe(value)
   )
end

return planes
