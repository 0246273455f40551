-- Lets FloatTensors serve as indices and masks. For years a CudaTensor was the only type on a GPU, and
-- cutorch went on accepting it wherever the CPU wants a LongTensor or a ByteTensor.

local operations = require 'torch.operations'
local types = require 'threpl.types'

local typename = torch.typename

local function isFloat(value) return typename(value) == 'torch.FloatTensor' end

--- Puts `rule(operation, arguments, count)` around each named function and method.
local function adapt(names, rule)
   for name in names:gmatch('%a+') do
      for _, holder in ipairs { torch, unpack(types.Tensor) } do
         local operation = rawget(holder, name)
         holder[name] = operation and function(...) return rule(operation, { ... }, select('#', ...)) end
      end
   end
end

local function maskOf(value) return isFloat(value) and value:ne(0) or value end

-- The indices follow the dimension.
adapt('index indexCopy indexAdd indexFill gather scatter', function(operation, arguments, count)
   local place = type(arguments[2]) == 'number' and 3 or 4
   if isFloat(arguments[place]) then arguments[place] = arguments[place]:long() end
   return operation(unpack(arguments, 1, count))
end)

adapt('maskedFill maskedCopy', function(operation, arguments, count)
   arguments[2] = maskOf(arguments[2])
   return operation(unpack(arguments, 1, count))
end)

adapt('maskedSelect', function(operation, arguments, count)
   arguments[count] = maskOf(arguments[count])
   return operation(unpack(arguments, 1, count))
end)

local refuseSubscript = operations.maskOf
function operations.maskOf(key) return isFloat(key) and maskOf(key) or refuseSubscript(key) end

torch.FloatTensor.all, torch.FloatTensor.any = torch.ByteTensor.all, torch.ByteTensor.any
adapt('all any', function(operation, arguments) return operation(maskOf(arguments[1])) end)

--- For operations that may be given a tensor at `place` to store indices in, and return it in that place.
local function storingIndices(place)
   return function(operation, arguments, count)
      local given = arguments[place]
      if not (isFloat(given) and torch.isTensor(arguments[place + 1])) then
         return operation(unpack(arguments, 1, count))
      end
      arguments[place] = torch.LongTensor()
      local results = { operation(unpack(arguments, 1, count)) }
      results[place] = given:resize(results[place]:size()):copy(results[place])
      return unpack(results)
   end
end
adapt('max min sort topk kthvalue median mode', storingIndices(2))
-- The function goes by the type of its first tensor, which is about to be a LongTensor. The method does not.
torch.multinomial = torch.FloatTensor.multinomial
adapt('multinomial', storingIndices(1))

local function isWhole(value) return typename(value) == 'torch.LongTensor' or typename(value) == 'torch.ByteTensor' end

-- Indices and masks come back as whole numbers here, but older scripts go on to use them as CudaTensors.
adapt('eq ne lt le gt ge', function(operation, arguments, count)
   local x, y = arguments[count - 1], arguments[count]
   if isWhole(x) and isFloat(y) then arguments[count - 1] = x:float() end
   if isFloat(x) and isWhole(y) then arguments[count] = y:float() end
   return operation(unpack(arguments, 1, count))
end)

adapt('cmul', function(operation, arguments, count)
   for place = 2, isFloat(arguments[1]) and count or 0 do
      if isWhole(arguments[place]) then arguments[place] = arguments[place]:float() end
   end
   return operation(unpack(arguments, 1, count))
end)
