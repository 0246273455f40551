local x = torch.range(1, 6)
local view = x:narrow(1, 1, 2)
local c, s = view:cdata(), x:storage():cdata()
view:resize(2, 2)
x:resize(100)
collectgarbage()
print(c.nDimension, tonumber(c.stride[0]), tonumber(s.size), s.data[3], c.storage == s, torch.Tensor():cdata().storage == nil)
c.storageOffset = 2
print(view:storageOffset(), view[1][1], view[2][2])
