-- What a notebook's cells expect besides the globals of `th`.

local locals = require 'trepl.locals'

local notebook = {}

function notebook.prepare() require 'itorch' end

--- iTorch's locals end with their cell. Here only those do that hide a global, as after `local A = torch.class('A')`.
function notebook.endCell()
   for name in pairs(locals.all()) do
      if rawget(_G, name) ~= nil then locals.forget(name) end
   end
end

return notebook
