-- Shortcuts: routines that answer the common cases of an operation without Python. `core/shortcuts.py` declares them.
--
-- A routine takes what its Python function takes, but as Lua has it: counting from 1, with nil for what was left out.
-- The plan has checked the kinds. It returns the results, with `false, false` for false; or else nil or false, before
-- it has done anything that Python would not do again. Errors are Python's to raise.
--
-- A module's function is a maker, `make(code, limit, request)`, which gives the routine for an element type, if any.
-- In a module that `isDirect`, it is the routine itself.
--
-- So that shared helpers stay compilable, they have no loops, and never end in a tail call to a builtin or a vararg.

local base = require 'threpl.fast.base'

local fast = {}

--- The shortcut for one overload and type, taking the call's own arguments; or nil.
function fast.bind(request)
   local moduleName, name = request.routine:match('(.*)%.(.*)')
   local module = require('threpl.fast.' .. moduleName)
   local routine = module.isDirect and module[name] or base.own(module[name])(request.code, request.limit, request)
   if not routine then return nil end
   local arguments, sources = {}, {}
   for i = 1, request.count do
      arguments[i] = 'a' .. i
   end
   for i, parameter in ipairs(request.parameters) do
      sources[i] = parameter.source
   end
   return base.compile(
      'return function($arguments) return routine($sources) end',
      { arguments = table.concat(arguments, ', '), sources = table.concat(sources, ', ') },
      { routine = routine }
   )
end

return fast
