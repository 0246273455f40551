-- The shortcuts that entries of the operation table name.
--
-- A routine is `make(code, parameters)`, which gives a function, or nil if it has none for that
-- type. The function takes what the entry's Python function takes, with nil for a result that was
-- left out, and returns the results, or nil to leave the call to Python.

local loops = require 'threpl.fast.loops'

local routines = {}

local MODULES = {'copies', 'folds', 'algebra', 'rearranging', 'draws', 'lanes', 'masks'}

local function find(name)
   if name:sub(1, 1) == '=' then
      return function(code, parameters) return loops.elementwise(name:sub(2), code, parameters) end
   end
   for _, module in ipairs(MODULES) do
      local make = require('threpl.fast.' .. module)[name]
      if make then return make end
   end
end

--- The shortcut for one overload and type, taking the call's own arguments; or nil.
function routines.bind(request)
   local make = find(request.routine)
   local run = make and make(request.code, request.parameters)
   if not run then return nil end
   local arguments, sources, results = {}, {}, 0
   for i = 1, request.count do arguments[i] = 'a' .. i end
   for i, parameter in ipairs(request.parameters) do
      sources[i], results = parameter.source, results + (parameter.role == 'result' and 1 or 0)
   end
   local call = 'run(' .. table.concat(sources, ', ') .. ')'
   return loops.compile('local run = ... return function($arguments) return $call end', {
      arguments = table.concat(arguments, ', '), call = results > 1 and call or '(' .. call .. ')',
   }, run)
end

return routines
