-- Penlight's `tablex`: functions on tables. Wherever one takes a function, '+' or '|x| x + 1' will do too.

local tablex = {}

for _, part in ipairs { 'lists', 'maps', 'functions' } do
   for name, f in pairs(require('pl.tablex.' .. part)) do
      tablex[name] = f
   end
end

return tablex
