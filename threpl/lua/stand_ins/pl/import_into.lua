-- `require('pl.import_into')([target])`: a table in which each Penlight module appears on first use.

local modules = require 'threpl.modules'

local function load(target, name)
   rawset(target, name, type(name) == 'string' and modules.optional('pl.' .. name) or nil)
   return rawget(target, name)
end

return function(target)
   if target == _G then
      require 'pl'
   else
      target = setmetatable(type(target) == 'table' and target or {}, { __index = load })
   end
   return target, target
end
