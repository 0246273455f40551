-- The terminal's colour codes, by trepl's names: `red`, bold `Red`, and `_red` for the background.
-- All are empty where colour is off.

local enabled = require('threpl.host').colour

local function code(number) return enabled and '\27[' .. number .. 'm' or '' end

local colors = { none = code('0') }

for i, name in ipairs { 'black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white' } do
   colors[name] = code('0;' .. 29 + i)
   colors[name:gsub('^.', string.upper)] = code('1;' .. 29 + i)
   colors['_' .. name] = code(39 + i)
end

return colors
