-- A saved max pooling holds positions within its windows, and runs backward as soon as it is loaded.
require 'nn'
torch.manualSeed(1)
local function fieldsInFile(layer)
   local file = torch.MemoryFile()
   layer:write(file)
   file:seek(1)
   return file:readObject()
end
local function show(x) print(table.concat(x:size():totable(), 'x'), table.concat(x:contiguous():view(-1):totable(), ' ')) end
for _, case in ipairs {
   { nn.TemporalMaxPooling(3, 2), { 2, 7, 2 } },
   { nn.SpatialAdaptiveMaxPooling(3, 2), { 1, 5, 7 } },
   { nn.VolumetricMaxPooling(2, 3, 2, 2, 2, 1, 1, 1, 0), { 1, 3, 3, 4 } },
   { nn.VolumetricDilatedMaxPooling(2, 2, 2, 1, 2, 1, 0, 0, 0, 2, 1, 2), { 1, 4, 4, 4 } },
} do
   local layer, sizes = case[1], torch.LongStorage(case[2])
   local x = torch.randperm(torch.Tensor(sizes):nElement()):view(sizes)
   local y = layer:forward(x)
   show(torch.bitand(fieldsInFile(layer).indices, 2 ^ 24 - 1))
   show(torch.deserialize(torch.serialize(layer)):backward(x, y))
end

local pooling = nn.VolumetricMaxPooling(2, 2, 2)
local y = pooling:forward(torch.randperm(32):view(1, 2, 4, 4))
show(torch.deserialize(torch.serialize(nn.VolumetricMaxUnpooling(pooling))):forward(y))
