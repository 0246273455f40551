-- Lets `torch.load` read models that were saved on a GPU. The work waits until a file needs it.

local substitutes = require 'torch.substitutes'

for _, pattern in ipairs {'^cudnn%.', '^nn%.DataParallelTable'} do
   substitutes.add(pattern, function(name) return require('nn.cpu').equivalent(name) end)
end
