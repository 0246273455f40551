-- Making functions that LuaJIT compiles apart from one another.

local compiling = {}

--- A copy of a function, with traces of its own: a loop runs best if it only ever sees one type.
function compiling.copyOf(f)
   local copy = setfenv(loadstring(string.dump(f)), getfenv(f))
   for i = 1, debug.getinfo(f, 'u').nups do
      debug.upvaluejoin(copy, i, f, i)
   end
   return copy
end

--- Runs a template in which each `$name` stands for `parts.name`, with the entries of `scope` as locals.
function compiling.run(template, parts, scope)
   local names, values = {}, {}
   for name, value in pairs(scope) do
      table.insert(names, name)
      table.insert(values, value)
   end
   local source = 'local ' .. table.concat(names, ', ') .. ' = ... ' .. template:gsub('%$(%a+)', parts)
   return assert(loadstring(source, '=[threpl]/threpl/fast/generated'))(unpack(values))
end

return compiling
