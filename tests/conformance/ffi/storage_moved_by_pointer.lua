-- A loader gives its storage away by pointer, and the main thread puts it under a buffer.
local ffi = require 'ffi'
ffi.cdef 'void THFloatStorage_free(THFloatStorage *self);'
local pool, buffer = require('threads').Threads(1), torch.FloatTensor()
for rows = 1, 3 do
   pool:addjob(function()
      local batch = torch.FloatTensor(rows, 2):fill(rows)
      local size, address = batch:size(), tonumber(require('ffi').cast('intptr_t', torch.pointer(batch:storage())))
      batch:cdata().storage = nil
      print(batch:storage())
      batch = nil
      collectgarbage()
      return address, size
   end, function(address, size)
      buffer:resize(size)
      ffi.C.THFloatStorage_free(ffi.cast('THFloatStorage*', torch.pointer(buffer:storage())))
      buffer:cdata().storage = ffi.cast('THFloatStorage*', address)
      print(buffer:size(1), buffer:sum())
   end)
   pool:synchronize()
end
pool:terminate()
