-- Tensors and storages cross as numbers, under the serialization that copies.
local pool = require('threads').Threads(1)
pool:addjob(function()
   local x, s = torch.range(1, 6):view(2, 3), torch.IntStorage { 4, 5 }
   x:retain()
   s:retain()
   return torch.pointer(x), torch.pointer(s)
end, function(p, q) first, second = p, q end)
pool:addjob(function() collectgarbage() collectgarbage() end)
pool:synchronize()
local x, s = torch.pushudata(first, 'torch.DoubleTensor'), torch.pushudata(second, 'torch.IntStorage')
print(x:size(2), x:sum(), s[2], torch.pointer(x) == first, torch.pointer(s) == second)

-- The owner keeps these alive, and the worker takes a reference of its own.
local y = torch.ones(2)
local p, q = torch.pointer(y), torch.pointer(y:storage())
pool:addjob(function()
   local same, storage = torch.pushudata(p, 'torch.DoubleTensor'), torch.pushudata(q, 'torch.DoubleStorage')
   same:retain()
   storage:retain()
   same:resize(4):fill(3)
   return storage:size(), torch.pointer(same:storage()) == q
end, print)
pool:terminate()
print(y:sum())
