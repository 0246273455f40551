-- What Penlight's table functions share: their checks, their ranges, and the classes of their results.

local containers = {}

--- Argument `n`, which must be a table, or an object that can be indexed like one.
function containers.checked(n, value)
   if type(value) == 'table' or type(value) == 'userdata' and not io.type(value) then return value end
   error(string.format('argument %d is not indexable: expected a table, got %s', n, type(value)))
end

--- Makes `result` a 'List', a 'Map' or a 'Set'.
function containers.as(kind, result) return setmetatable(result, require('pl.' .. kind)) end

--- Gives `result` the class of `model`, if that has one, or else the class that `kind` names.
function containers.like(model, result, kind)
   local class = type(model) == 'table' and getmetatable(model)
   if class then return setmetatable(result, class) end
   return kind and containers.as(kind, result) or result
end

--- A range with its defaults filled in, and negative ends counted from the back.
function containers.range(list, first, last)
   first, last = first or 1, last or -1
   return first < 0 and #list + 1 + first or first, last < 0 and #list + 1 + last or last
end

return containers
