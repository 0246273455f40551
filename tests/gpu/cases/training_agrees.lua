-- Ten steps on the device move the weights as ten steps on the host do.
require 'cudnn'
require 'optim'
torch.manualSeed(1)
local net = nn.Sequential()
   :add(nn.SpatialConvolution(3, 4, 3, 3, 1, 1, 1, 1))
   :add(nn.SpatialBatchNormalization(4))
   :add(nn.ReLU(true))
   :add(nn.SpatialMaxPooling(2, 2, 2, 2))
   :add(nn.View(64))
   :add(nn.Linear(64, 5))
local x, y = torch.rand(6, 3, 8, 8), torch.Tensor(6):random(5)
local function train(type)
   local model, loss = net:clone():type(type), nn.CrossEntropyCriterion():type(type)
   if type == 'torch.CudaTensor' then cudnn.convert(model, cudnn) end
   local input, target, state, w, g =
      x:type(type), y:type(type), { learningRate = 0.05, momentum = 0.9 }, model:getParameters()
   for _ = 1, 10 do
      optim.sgd(function()
         g:zero()
         local value = loss:forward(model:forward(input), target)
         model:backward(input, loss:backward(model.output, target))
         return value, g
      end, w, state)
   end
   return w
end
local host, device = train 'torch.FloatTensor', train 'torch.CudaTensor'
print(torch.type(device), (device:float() - host):abs():max() < 1e-3)
