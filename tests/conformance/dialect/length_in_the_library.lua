-- table.remove and Penlight go by a table's __len and __ipairs.
local function short() return setmetatable({1, 2, 3, 4}, {__len = function() return 2 end}) end
for _, place in ipairs {false, 1, 2, 3} do
   local t = short()
   print((table.remove(t, place or nil)), t[1], t[2], t[3], t[4])
end
local squares = setmetatable({}, {__len = function() return 3 end, __index = function(_, i) return i <= 3 and i * i or nil end})
local tablex = require 'pl.tablex'
print(table.concat(tablex.imap(function(x) return -x end, squares), ' '), tablex.find(squares, 9), tablex.reduce('+', squares))
