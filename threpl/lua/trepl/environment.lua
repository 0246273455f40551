-- The globals that `th` gives every script.

local colors = require 'trepl.colors'
local output = require 'threpl.output'
local printer = require 'trepl.printer'
local runtime = require('threpl.call').service('runtime')

_G.arg = {[0] = 'th'}
_G.print_old, _G.print_new, _G.print = output.print, printer.print, printer.print

function _G.setprintlevel(depth)
   if type(depth) ~= 'number' or depth ~= depth or depth < 0 then error('expected number [0,+)') end
   printer.depth = math.floor(depth)
   _G.print = printer.depth == 0 and _G.print_old or _G.print_new
end

function _G.noColors()
   for name in pairs(colors) do colors[name] = '' end
end

local exit = os.exit
function os.exit(...) -- luacheck: ignore 122
   runtime.finish()
   return exit(...)
end

require 'trepl.preload'
