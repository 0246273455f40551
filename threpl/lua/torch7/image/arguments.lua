-- The calling conventions of the image functions. `name` is always the function's, for errors.

local arguments = {}

function arguments.describe(value)
   if not torch.isTensor(value) then return type(value) == 'string' and "'" .. value .. "'" or torch.type(value) end
   if value:dim() == 0 then return 'an empty tensor' end
   return 'a tensor of size ' .. table.concat(value:size():totable(), 'x')
end

function arguments.refuse(name, wanted, value)
   error(('image.%s: expected %s, got %s'):format(name, wanted, arguments.describe(value)))
end

--- The height and the width of what must be an image.
function arguments.image(name, value)
   local rank = torch.isTensor(value) and value:dim()
   if rank ~= 2 and rank ~= 3 then arguments.refuse(name, 'an HxW or KxHxW tensor', value) end
   return value:size(rank - 1), value:size(rank)
end

function arguments.number(name, value, role)
   local number = (type(value) == 'number' or type(value) == 'string') and tonumber(value)
   if not number then arguments.refuse(name, 'a number for ' .. role, value) end
   if number - number ~= 0 then error(('image.%s: %s should be finite, got %s'):format(name, role, tostring(value))) end
   return number
end

function arguments.count(name, value, role)
   local count = arguments.number(name, value, role)
   if count < 1 then error(('image.%s: %s should be at least 1, got %s'):format(name, role, count)) end
   return math.floor(count)
end

--- One of the listed words; the first if there is no value.
function arguments.choice(name, value, role, words)
   for _, word in ipairs(words) do
      if value == word or value == nil then return word end
   end
   error(
      ('image.%s: %s must be one of: %s; got %s'):format(
         name,
         role,
         table.concat(words, ' | '),
         arguments.describe(value)
      )
   )
end

--- Gives the destination or nil, and then the other arguments. A destination comes before the `count`
--- tensors that the function needs anyway; some scripts pass nil for it.
function arguments.destination(count, ...)
   local first = ...
   if torch.isTensor((select(count + 1, ...))) and (first == nil or torch.isTensor(first)) then return ... end
   return nil, ...
end

--- The result, copied into the destination if there is one.
function arguments.deliver(destination, result)
   return destination and destination:resize(result:size()):copy(result) or result
end

--- The arguments by name, whether they came as one table of names or in the order of `names`.
function arguments.named(names, ...)
   local first, values = ..., {}
   local byName = select('#', ...) == 1 and torch.type(first) == 'table' and #first == 0
   for i, name in ipairs(names) do
      if byName then
         values[name] = first[name]
      else
         values[name] = (select(i, ...))
      end
   end
   return values
end

return arguments
