-- The `env` package, which gave a bare LuaJIT what `th` has. Only these two are left to add.

local modules = require 'threpl.modules'

--- Ends the program.
function _G.exit() os.exit() end

--- Requires `torch`, `dok` and `gnuplot`. With `asGlobals`, also makes globals of their members.
function _G.loaddefaultlibs(asGlobals)
   for _, name in ipairs { 'torch', 'dok', 'gnuplot' } do
      (asGlobals and _G.import or modules.require)(name)
   end
end

return true
