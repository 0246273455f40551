-- Right: a pool that is collected in mid-script first runs its callbacks. Prints 4.
local done = 0
local function go()
   local pool = require('threads').Threads(2)
   for i = 1, 4 do pool:addjob(function() return i end, function() done = done + 1 end) end
end
go() collectgarbage() collectgarbage()
print(done)
