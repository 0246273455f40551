-- `require 'pl'`. The bundled modules are globals already; this adds those of a full Penlight on LUA_PATH.

local modules = require 'trepl.modules'

local OTHERS = [[app array2d compat comprehension config data Date func input lexer luabalanced MultiMap OrderedMap
   permute seq sip stringio template test types url xml]]

for name in OTHERS:gmatch('%S+') do
   if require('threpl.loader').search('pl.' .. name, package.path) then
      require('trepl.globals').offer(name, function() return modules.require('pl.' .. name) end)
   end
end
