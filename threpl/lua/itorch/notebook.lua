-- What a notebook's cells expect besides the globals of `th`.

local torch = require 'torch'
local classes = require 'torch.classes'
local locals = require 'trepl.locals'

local notebook = {}

function notebook.prepare()
   require 'itorch'
   local define, defined = torch.class, {}
   -- A cell that defines a class may be run again.
   function torch.class(name, ...)
      if defined[name] then classes.forget(name) end
      local class, parent = define(name, ...)
      defined[name] = true
      return class, parent
   end
end

--- iTorch's locals end with their cell. Here only those do that hide a global, as after `local A = torch.class('A')`.
function notebook.endCell()
   for name in pairs(locals.cells) do
      if rawget(_G, name) ~= nil then locals.cells[name] = nil end
   end
end

return notebook
