-- tolerance: 1e-9. Workers run replicas that the main thread flattens afterwards, and whose outputs it reads itself.
require 'nn'
local threads, tds = require 'threads', require 'tds'
threads.Threads.serialization('threads.sharedserialize')
torch.manualSeed(1)
local net = nn.Sequential():add(nn.Linear(3, 4)):add(nn.Tanh()):add(nn.Linear(4, 1))
local replicas, inputs, history = { net, net:clone('weight', 'bias') }, { torch.Tensor(), torch.Tensor() }, tds.Vec()
history[1] = torch.Tensor()
local pool = threads.Threads(2, function() require 'nn' require 'tds' end, function(id) model, input = replicas[id], inputs[id] end)
pool:specific(true)
local weights, gradient = net:getParameters()
local _, other = replicas[2]:getParameters()
replicas[2]:share(net, 'weight', 'bias')
for step = 1, 4 do
   for id = 1, 2 do
      inputs[id]:randn(step + id, 3)
      pool:addjob(id, function()
         model:zeroGradParameters()
         model:backward(input, model:forward(input))
         if id == 1 then history[1]:resize(step)[step] = model.output:norm() end
      end)
   end
   pool:synchronize()
   weights:add(-0.05, gradient:add(other))
   print(net.modules[3].output:size(1), replicas[2].modules[1].gradInput:size(1), weights:norm(), history[1]:sum())
end
pool:terminate()
