-- `require 'pl'`. The bundled modules are globals already; this adds those of a full Penlight.

local modules = require 'threpl.modules'

for name in modules.PENLIGHT:gmatch('%S+') do
   if require('threpl.loader').search('pl.' .. name, package.path) then
      require('threpl.globals').offer(name, function() return modules.require('pl.' .. name) end)
   end
end
