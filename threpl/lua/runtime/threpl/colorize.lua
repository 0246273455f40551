-- A function for each colour: `colorize.red(text)`.

local colors = require 'threpl.colors'

local colorize = {}

for name in pairs(colors) do
   colorize[name] = function(text) return colors[name] .. text .. colors.none end
end

return colorize
