-- Training steps on the GPU, as Torch7 programs write them. `device_workloads.py` has the same models in PyTorch.
-- Each function takes sizes, and gives a function that takes one step and returns the losses that it read.

require 'nngraph'
require 'optim'
local cudnn = require 'cudnn'

local workloads = {}

local Convolution, Normalization = cudnn.SpatialConvolution, nn.SpatialBatchNormalization

local function sequence(...)
   local net = nn.Sequential()
   for _, layer in ipairs { ... } do
      net:add(layer)
   end
   return net
end

local function residual(branch, shortcut)
   return sequence(nn.ConcatTable():add(branch):add(shortcut or nn.Identity()), nn.CAddTable(true))
end

--- A step that copies a batch to the device, and runs an optimiser on it.
local function trainer(model, criterion, optimiser, config, batch, answers)
   model:cuda()
   criterion:cuda()
   local weights, gradients = model:getParameters()
   local input, target = torch.CudaTensor(batch:size()), torch.CudaTensor(answers:size())
   local function evaluate()
      gradients:zero()
      local loss = criterion:forward(model:forward(input:copy(batch)), target:copy(answers))
      model:backward(input, criterion:backward(model.output, target))
      return loss, gradients
   end
   return function() return select(2, optimiser(evaluate, weights, config))[1] end
end

function workloads.resnet(batch, side, width, ...)
   local function unit(inputs, outputs, size, stride)
      local pad = (size - 1) / 2
      return Convolution(inputs, outputs, size, size, stride, stride, pad, pad):noBias(), Normalization(outputs)
   end
   local model, planes = sequence(unit(3, width, 7, 2)), width
   model:add(nn.ReLU(true)):add(nn.SpatialMaxPooling(3, 3, 2, 2, 1, 1))
   for stage, blocks in ipairs { ... } do
      local inner = width * 2 ^ (stage - 1)
      for block = 1, blocks do
         local stride = stage > 1 and block == 1 and 2 or 1
         local branch = sequence(unit(planes, inner, 1, 1)):add(nn.ReLU(true))
         branch
            :add(sequence(unit(inner, inner, 3, stride)))
            :add(nn.ReLU(true))
            :add(sequence(unit(inner, 4 * inner, 1, 1)))
         model:add(residual(branch, block == 1 and sequence(unit(planes, 4 * inner, 1, stride)))):add(nn.ReLU(true))
         planes = 4 * inner
      end
   end
   model
      :add(nn.SpatialAdaptiveAveragePooling(1, 1))
      :add(nn.View(planes):setNumInputDims(3))
      :add(nn.Linear(planes, 1000))
   local config = { learningRate = 0.01, momentum = 0.9, dampening = 0, weightDecay = 1e-4 }
   local pictures, classes = torch.randn(batch, 3, side, side):float(), torch.FloatTensor(batch):random(1000)
   local step = trainer(model, nn.CrossEntropyCriterion(), optim.sgd, config, pictures, classes)
   model:get(1).gradInput = nil
   return step
end

function workloads.dcgan(batch, width)
   local maker = sequence(nn.SpatialFullConvolution(100, 8 * width, 4, 4):noBias())
   local judge = sequence(Convolution(3, width, 4, 4, 2, 2, 1, 1):noBias(), nn.LeakyReLU(0.2, true))
   for _, factor in ipairs { 8, 4, 2, 1 } do
      local outputs = factor == 1 and 3 or factor * width / 2
      maker:add(Normalization(factor * width)):add(nn.ReLU(true))
      maker:add(nn.SpatialFullConvolution(factor * width, outputs, 4, 4, 2, 2, 1, 1):noBias())
   end
   for _, factor in ipairs { 1, 2, 4 } do
      judge:add(Convolution(factor * width, 2 * factor * width, 4, 4, 2, 2, 1, 1):noBias())
      judge:add(Normalization(2 * factor * width)):add(nn.LeakyReLU(0.2, true))
   end
   maker:add(nn.Tanh()):cuda()
   judge:add(Convolution(8 * width, 1, 4, 4):noBias()):add(nn.Sigmoid()):add(nn.View(-1)):cuda()
   local criterion, pictures = nn.BCECriterion():cuda(), torch.rand(batch, 3, 64, 64):float()
   local input, noise, label = pictures:cuda(), torch.CudaTensor(batch, 100, 1, 1), torch.CudaTensor(batch)
   local makerWeights, makerGradients = maker:getParameters()
   local judgeWeights, judgeGradients = judge:getParameters()
   local function judged(images, answer, pass)
      local loss = criterion:forward(judge:forward(images), label:fill(answer))
      return loss, judge[pass](judge, images, criterion:backward(judge.output, label))
   end
   local real, fake, fooled
   local function ofJudge()
      judgeGradients:zero()
      real = judged(input:copy(pictures), 1, 'backward')
      fake = judged(maker:forward(noise:normal(0, 1)), 0, 'backward')
      return real + fake, judgeGradients
   end
   local function ofMaker()
      local gradient
      fooled, gradient = judged(maker.output, 1, 'updateGradInput')
      makerGradients:zero()
      maker:backward(noise, gradient)
      return fooled, makerGradients
   end
   local ofJudgeState, ofMakerState = { learningRate = 2e-4, beta1 = 0.5 }, { learningRate = 2e-4, beta1 = 0.5 }
   return function()
      optim.adam(ofJudge, judgeWeights, ofJudgeState)
      optim.adam(ofMaker, makerWeights, ofMakerState)
      return real, fake, fooled
   end
end

local function text(steps, batch, words)
   return torch.FloatTensor(steps, batch):random(words), torch.FloatTensor(steps * batch):random(words)
end

function workloads.lstm(batch, steps, width, words)
   local model =
      sequence(nn.LookupTable(words, width), cudnn.LSTM(width, width, 2), nn.View(-1, width), nn.Linear(width, words))
   return trainer(model, nn.CrossEntropyCriterion(), optim.adam, { learningRate = 1e-3 }, text(steps, batch, words))
end

--- The same, with a graph of small layers for each step, as most code has it.
function workloads.unrolled(batch, steps, width, words)
   local x, h, c = nn.Identity()(), nn.Identity()(), nn.Identity()()
   local sums = nn.CAddTable() { nn.Linear(width, 4 * width)(x), nn.Linear(width, 4 * width)(h) }
   local enter, keep, leave, new = nn.SplitTable(2)(nn.Reshape(4, width)(sums)):split(4)
   local cell = nn.CAddTable() {
      nn.CMulTable() { nn.Sigmoid()(keep), c },
      nn.CMulTable() { nn.Sigmoid()(enter), nn.Tanh()(new) },
   }
   local prototype = nn.gModule({ x, h, c }, { nn.CMulTable() { nn.Sigmoid()(leave), nn.Tanh()(cell) }, cell })
   local embed, read = nn.LookupTable(words, width), sequence(nn.View(-1, width), nn.Linear(width, words))
   local weights, gradients = sequence(embed, prototype, read):cuda():getParameters()
   local clones = {}
   for t = 1, steps do
      clones[t] = prototype:clone('weight', 'bias', 'gradWeight', 'gradBias')
   end
   local criterion, numbers, answers = nn.CrossEntropyCriterion():cuda(), text(steps, batch, words)
   local input, target, zero = numbers:cuda(), answers:cuda(), torch.CudaTensor(batch, width):zero()
   local outputs, ofEmbedded = torch.CudaTensor(steps, batch, width), torch.CudaTensor(steps, batch, width)
   local function evaluate()
      gradients:zero()
      local embedded, states = embed:forward(input:copy(numbers)), { [0] = { zero, zero } }
      for t = 1, steps do
         states[t] = clones[t]:forward { embedded[t], unpack(states[t - 1]) }
         outputs[t]:copy(states[t][1])
      end
      local loss = criterion:forward(read:forward(outputs), target:copy(answers))
      local ofOutputs, ofH, ofC = read:backward(outputs, criterion:backward(read.output, target)), zero, zero
      for t = steps, 1, -1 do
         local found = clones[t]:backward({ embedded[t], unpack(states[t - 1]) }, { ofOutputs[t]:add(ofH), ofC })
         ofEmbedded[t], ofH, ofC = unpack(found)
      end
      embed:backward(input, ofEmbedded)
      return loss, gradients
   end
   local config = { learningRate = 1e-3 }
   return function() return select(2, optim.adam(evaluate, weights, config))[1] end
end

function workloads.style(batch, side, width, blocks)
   local function normalized(planes, size)
      local shape = { planes, size, size }
      return sequence(
         nn.View(1, batch * planes, size, size),
         Normalization(batch * planes),
         nn.View(batch, unpack(shape))
      )
   end
   local function unit(inputs, outputs, taps, stride, size)
      local pad = (taps - 1) / 2
      local padding = nn.SpatialReflectionPadding(pad, pad, pad, pad)
      return sequence(
         padding,
         Convolution(inputs, outputs, taps, taps, stride, stride),
         size and normalized(outputs, size)
      )
   end
   local model, inner = sequence(unit(3, width, 9, 1, side), nn.ReLU(true)), 4 * width
   model:add(unit(width, 2 * width, 3, 2, side / 2)):add(nn.ReLU(true))
   model:add(unit(2 * width, inner, 3, 2, side / 4)):add(nn.ReLU(true))
   for _ = 1, blocks do
      model:add(
         residual(sequence(unit(inner, inner, 3, 1, side / 4), nn.ReLU(true), unit(inner, inner, 3, 1, side / 4)))
      )
   end
   for _, factor in ipairs { 2, 1 } do
      model:add(nn.SpatialUpSamplingNearest(2)):add(unit(2 * factor * width, factor * width, 3, 1, side / factor))
      model:add(nn.ReLU(true))
   end
   model:add(unit(width, 3, 9, 1)):add(nn.Tanh())
   local pictures = torch.rand(batch, 3, side, side):float()
   return trainer(model, nn.MSECriterion(), optim.adam, { learningRate = 1e-3 }, pictures, pictures)
end

return workloads
