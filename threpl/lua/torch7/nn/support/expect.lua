-- Checks on what a layer is given, and the words for values in error messages.

local service = require('threpl.call').service
local types = require 'threpl.types'

local expect = {}

local isTensor = torch.isTensor
local ENTRIES_SHOWN, LEVELS_SHOWN = 6, 3

local RECORDS, REAL = {}, {}
for code, record in ipairs(types.all) do
   RECORDS[types.Tensor[code]], REAL[types.Tensor[code]] = record, record.isFloat and record.hasArithmetic
end

--- Whether a tensor is of a type that layers compute in.
function expect.isReal(x) return REAL[getmetatable(x) or false] end

--- The class of the indices that go with a tensor.
function expect.indexClass(x) return types.Tensor[RECORDS[getmetatable(x)].indexType] end

local function shape(value, level)
   if isTensor(value) then return value:dim() == 0 and 'empty' or table.concat(value:size():totable(), 'x') end
   if torch.type(value) ~= 'table' then return torch.type(value) end
   if level > LEVELS_SHOWN then return '{...}' end
   local parts = {}
   for i = 1, math.min(#value, ENTRIES_SHOWN) do
      parts[i] = shape(value[i], level + 1)
   end
   if #value > ENTRIES_SHOWN then parts[#parts + 1] = '...' end
   return '{' .. table.concat(parts, ', ') .. '}'
end

--- `2x3` for a tensor, `{2x3, 4}` for a table of them, and the type of anything else.
function expect.shape(value) return shape(value, 1) end

--- The same as a phrase: `a tensor of size 2x3`.
function expect.describe(value)
   if isTensor(value) then return value:dim() == 0 and 'an empty tensor' or 'a tensor of size ' .. shape(value, 1) end
   if torch.type(value) == 'table' then return 'a table ' .. shape(value, 1) end
   return value == nil and 'nil' or 'a ' .. torch.type(value)
end

--- Raises an error that opens with the layer's class.
function expect.fail(layer, template, ...) error(torch.type(layer) .. ': ' .. string.format(template, ...)) end
local fail = expect.fail

--- Gives `value` if it is a tensor with elements. `role` defaults to 'input'.
function expect.tensor(layer, value, role)
   if isTensor(value) and value:dim() > 0 then return value end
   fail(
      layer,
      'the %s must be a tensor%s, but is %s',
      role or 'input',
      isTensor(value) and ' with elements' or '',
      expect.describe(value)
   )
end

--- Gives `value` if it is a tensor of the same type as `own`, which is one of the layer's tensors.
function expect.like(layer, value, own, role)
   if getmetatable(value) == getmetatable(own) and value:dim() > 0 then return value end
   local given, held = RECORDS[getmetatable(expect.tensor(layer, value, role))], RECORDS[getmetatable(own) or false]
   local isApart = held and given.memory ~= held.memory
   if isApart and given.cType == held.cType and service('cutorch').forgives_mixing() then return value end
   fail(
      layer,
      'the %s is a %s, but the layer holds %s: convert one of them with %s',
      role or 'input',
      torch.type(value),
      torch.type(own),
      isApart and string.format(':%s() or :%s()', held.method, given.method) or ':float() or :double()'
   )
end

--- Like `like`, for layers whose arithmetic needs floating point. `own` may be left out.
function expect.real(layer, value, own)
   if REAL[getmetatable(expect.like(layer, value, own or expect.tensor(layer, value))) or false] then return value end
   fail(layer, 'the input must be a FloatTensor or a DoubleTensor, but is a %s', torch.type(value))
end

--- Gives the layer's last output, for a backward pass that depends on it.
function expect.output(layer)
   if layer.output:dim() > 0 then return layer.output end
   fail(layer, 'backward was called before forward')
end

--- Gives `gradOutput` if it has as many elements as the layer's output.
function expect.gradient(layer, gradOutput)
   local count = expect.tensor(layer, gradOutput, 'gradOutput'):nElement()
   if count == expect.output(layer):nElement() then return gradOutput end
   fail(
      layer,
      'size mismatch: the gradOutput is %s, but the last output %s',
      shape(gradOutput, 1),
      shape(layer.output, 1)
   )
end

--- The dimension of `x` that a layer means by `dim`: negative ones count from the end, and the others
--- skip a batch dimension if `x` has one more than `sampleRank`.
function expect.dimension(layer, x, dim, sampleRank)
   local rank = expect.tensor(layer, x):dim()
   local actual = dim < 0 and rank + dim + 1 or rank - 1 == sampleRank and dim + 1 or dim
   if actual < 1 or actual > rank then
      fail(layer, 'dimension %d out of range for an input of size %s', dim, shape(x, 1))
   end
   return actual
end

--- Gives the rank of a vector of `width` elements, or of a matrix of such rows, like the layer's weight in type.
function expect.rows(layer, value, width)
   local rank = expect.like(layer, value, layer.weight):dim()
   if rank > 2 then fail(layer, 'input must be vector or matrix, but is %s', shape(value, 1)) end
   if value:size(rank) == width then return rank end
   fail(
      layer,
      'size mismatch: the input is %s, but the %s weight needs %s%d',
      shape(value, 1),
      shape(layer.weight, 1),
      rank == 2 and value:size(1) .. 'x' or '',
      width
   )
end

--- Gives `value` if it is a table: of `count` entries, or else of at least one.
function expect.list(layer, value, count, role)
   if type(value) == 'table' and (count and #value == count or not count and #value > 0) then return value end
   fail(
      layer,
      'the %s must be a table of %s, but is %s',
      role or 'input',
      count and count .. ' entries' or 'tensors',
      expect.describe(value)
   )
end

--- Gives an entry of a table, or a slice of a tensor, which containers take in a table's place.
function expect.entry(layer, value, key, role)
   local entry
   if type(value) == 'table' or isTensor(value) then entry = value[key] end
   if entry ~= nil then return entry end
   fail(layer, 'index %s does not exist in the %s, which is %s', tostring(key), role or 'input', expect.describe(value))
end

--- Gives the first two tensors of a table, which must have as many elements as each other.
function expect.pair(layer, value)
   local a, b = expect.entry(layer, value, 1), expect.entry(layer, value, 2)
   if expect.real(layer, a):nElement() ~= expect.tensor(layer, b):nElement() then
      fail(layer, 'size mismatch between the two inputs, %s', shape(value, 1))
   end
   return a, b
end

--- Gives a tensor if each element is between 1 and `count`. `shift` is what was added to the script's numbers.
function expect.indices(layer, numbers, count, shift)
   local least, most = numbers:min(), numbers:max()
   if least >= 1 and most < count + 1 then return numbers end
   shift = shift or 0
   fail(
      layer,
      'index out of bound: %.14g is not between %d and %d',
      (least >= 1 and most or least) - shift,
      1 - shift,
      count - shift
   )
end

--- Checks a layer's numeric fields on each forward pass, and not sooner: a script may set them after it has made the
--- layer, or use it only as a base. `descriptions` has the words for each field.
function expect.settings(class, descriptions)
   for field, description in pairs(descriptions) do
      local forward = class.updateOutput
      function class.updateOutput(layer, input, target)
         if type(layer[field]) ~= 'number' then layer[field] = expect.number(layer, layer[field], description) end
         return forward(layer, input, target)
      end
   end
end

--- Gives a setting if it is a number, or text that stands for one.
function expect.number(layer, value, name)
   if type(value) == 'number' or type(value) == 'string' and tonumber(value) then return tonumber(value) end
   fail(layer, '%s must be a number, but is %s', name, expect.describe(value))
end

--- Gives a constructor's argument if it can be the size of a dimension.
function expect.size(layer, value, name)
   local size = tonumber(value)
   if size and size >= 0 then return size end
   fail(layer, '%s must be a size, but is %s', name, size or expect.describe(value))
end

--- Gives a constructor's optional true-or-false argument.
function expect.flag(layer, value, name, default)
   if value == nil then return default or false end
   if type(value) ~= 'boolean' then fail(layer, '%s must be a boolean, but is %s', name, expect.describe(value)) end
   return value
end

--- Gives `value` if it can be run as a module.
function expect.module(layer, value)
   if type(value) == 'table' and value.updateOutput then return value end
   fail(layer, 'expected a module, but got %s', expect.describe(value))
end

return expect
