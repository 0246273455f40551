-- What a notebook's cells expect besides the globals of `th`.

local torch = require 'torch'
local classes = require 'torch.classes'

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

return notebook
