-- JSON's null, which cannot be nil because a table would not hold it.

local null = newproxy(true)
getmetatable(null).__tostring = function() return 'userdata: NULL' end

return null
