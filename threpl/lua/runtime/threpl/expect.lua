-- Argument checks for the library packages, worded as Lua's own.

local expect = {}

function expect.type(kind, value, position, name)
   if type(value) == kind then return value end
   error(string.format("bad argument #%d to '%s' (%s expected, got %s)", position, name, kind, type(value)))
end

function expect.string(value, position, name)
   return type(value) == 'number' and tostring(value) or expect.type('string', value, position, name)
end

function expect.number(value, position, name)
   return type(value) == 'string' and tonumber(value) or expect.type('number', value, position, name)
end

return expect
