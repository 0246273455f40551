-- Cuda tensors are types of their own, as in the last cutorch.
require 'cutorch'
local host = torch.FloatTensor { { 1, 5 }, { 3, 2 } }
local x = host:cuda()
print(x)
print(torch.type(x:storage()), torch.type(x:gt(2)), torch.type(select(2, x:max(2))), torch.type(x:float()))
print(torch.isTypeOf(host, 'torch.CudaTensor'), rawequal(x:cuda(), x), (pcall(x.add, x, host)))
x:select(2, 1):zero()
print(x:sum(), host:sum(), x[1][2], host:copy(x):sum())
print(torch.type(torch.deserialize(torch.serialize(x))))
