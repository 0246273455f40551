-- Makes `pairs` and `ipairs` heed the `__pairs` and `__ipairs` of userdata, as Torch7's build of LuaJIT does.
-- Only packages that have such userdata load this.

local expect = require 'trepl.expect'

for name, plain in pairs {pairs = pairs, ipairs = ipairs} do
   local event = '__' .. name
   if _G[name] == plain then
      _G[name] = function(value)
         if type(value) == 'table' then return plain(value) end
         local class = debug.getmetatable(value)
         if class and rawget(class, event) then return class[event](value) end
         expect.type('table', value, 1, name)
      end
   end
end
