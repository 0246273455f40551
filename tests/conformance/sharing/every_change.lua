-- Each way of changing a tensor's geometry, made by a worker and then by the main thread.
local threads = require 'threads'
threads.Threads.serialization('threads.sharedserialize')
local function describe(x)
   if x:dim() == 0 then return 'empty' end
   return table.concat(x:size():totable(), 'x') .. ' @' .. x:storageOffset() .. ' of ' .. x:storage():size() .. ' = ' .. x:sum()
end
local x = torch.Tensor()
local pool = threads.Threads(2, function() kept = x end)
pool:specific(true)
for _, change in ipairs {
   function(t) t:resize(2, 3):fill(1) end,
   function(t) t:set(torch.range(1, 9):narrow(1, 3, 4)) end,
   function(t) t:set() end,
   function(t) torch.add(t, torch.ones(3, 2), 2) end,
   function(t) t:sum(torch.ones(4, 5), 1) end,
   function(t) t:view(torch.range(1, 8), 2, 4) end,
   function(t) t:resize(2, 1, 2, 1, 2, 1, 2):fill(3) end,
   function(t) t:set(torch.Storage { 1, 2, 3 }) t:storage():resize(50) end,
   function(t) t:index(torch.range(1, 5), 1, torch.LongTensor { 5, 4 }) end,
   function(t) t:range(1, 3e6) end,
} do
   pool:addjob(1, function() change(kept) end, function() print(describe(x)) end)
   pool:synchronize()
   pool:addjob(2, function() return describe(kept) end, print)
   pool:synchronize()
   change(x:set())
   pool:addjob(1, function() return describe(kept) end, print)
   pool:synchronize()
   x:set()
end

-- A result is shared too, and a change outlives the error of its job.
local buffer
pool:addjob(1, function() own = torch.ones(2) return own end, function(own) buffer = own end)
pool:addjob(1, function() own:resize(7):fill(2) error('late') end)
print((pcall(pool.synchronize, pool)), describe(buffer))
pool:addjob(1, function() return own end, function(own) print(torch.pointer(own) == torch.pointer(buffer)) end)
pool:terminate()
