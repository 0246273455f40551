-- Terminal colour codes, which unlike trepl's are never switched off.

local colors = { none = '\27[0m' }

for offset, name in ipairs { 'black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white' } do
   colors[name] = string.format('\27[0;%dm', 29 + offset)
   colors[name:gsub('^.', string.upper)] = string.format('\27[1;%dm', 29 + offset)
   colors['_' .. name] = string.format('\27[%dm', 39 + offset)
end

return colors
