-- Torch7's spelling of what PyTorch's users type, by what it is looked up in.

local function parse(text)
   local spellings = {}
   for names, spelling in text:gmatch('%s*([%w_ ]+): ([^\n]+)') do
      for name in names:gmatch('%S+') do
         spellings[name] = spelling
      end
   end
   return spellings
end

local pytorch = {}

pytorch.nn = parse [[
   Conv1d: nn.TemporalConvolution(inputFrameSize, outputFrameSize, kW), on batch x time x features
   Conv2d: nn.SpatialConvolution(nInputPlane, nOutputPlane, kW, kH, [dW], [dH], [padW], [padH])
   Conv3d: nn.VolumetricConvolution(nInputPlane, nOutputPlane, kT, kW, kH)
   ConvTranspose2d: nn.SpatialFullConvolution(nInputPlane, nOutputPlane, kW, kH, [dW], [dH], [padW], [padH])
   MaxPool1d: nn.TemporalMaxPooling(kW)
   MaxPool2d: nn.SpatialMaxPooling(kW, kH)
   MaxPool3d: nn.VolumetricMaxPooling(kT, kW, kH)
   AvgPool2d: nn.SpatialAveragePooling(kW, kH, dW, dH)
   AdaptiveAvgPool2d: nn.SpatialAdaptiveAveragePooling(W, H)
   AdaptiveMaxPool2d: nn.SpatialAdaptiveMaxPooling(W, H)
   BatchNorm1d: nn.BatchNormalization(nFeature)
   BatchNorm2d: nn.SpatialBatchNormalization(nFeature)
   BatchNorm3d: nn.VolumetricBatchNormalization(nFeature)
   LayerNorm: nn.LayerNormalization(nOutput)
   LocalResponseNorm: nn.SpatialCrossMapLRN(size)
   Dropout2d: nn.SpatialDropout(p)
   Embedding: nn.LookupTable(nIndex, nOutput), whose indices count from 1
   Flatten: nn.View(-1):setNumInputDims(3)
   Upsample UpsamplingNearest2d: nn.SpatialUpSamplingNearest(scale)
   ZeroPad2d: nn.SpatialZeroPadding(left, right, top, bottom)
   ReflectionPad2d: nn.SpatialReflectionPadding(left, right, top, bottom)
   CrossEntropyLoss: nn.CrossEntropyCriterion(), whose classes count from 1
   NLLLoss: nn.ClassNLLCriterion(), whose classes count from 1
   MSELoss: nn.MSECriterion()
   L1Loss: nn.AbsCriterion()
   SmoothL1Loss: nn.SmoothL1Criterion()
   BCELoss: nn.BCECriterion()
   KLDivLoss: nn.DistKLDivCriterion()
   functional: a layer, as in nn.SoftMax():forward(x)
]]

pytorch.tensor = parse [[
   argmax: values, indices = x:max(dim)
   argmin: values, indices = x:min(dim)
   argsort: values, indices = x:sort(dim)
   shape: x:size()
   ndim: x:dim()
   dtype: x:type()
   T: x:t()
   item: x[1], or x:squeeze()
   tolist: x:totable()
   flatten: x:view(-1)
   unsqueeze: nn.utils.addSingletonDimension(x, dim)
   matmul: x * y
   to: x:float(), x:double() or x:type(name)
   cpu: x:float()
   detach: x:clone(), since tensors track no gradients
   backward grad requires_grad: net:backward(input, criterion:backward(output, target))
   softmax: nn.SoftMax():forward(x)
   relu: x:cmax(0)
   index_select: x:index(dim, indices)
]]

pytorch.torch = parse [[
   tensor: torch.Tensor{1, 2, 3}
   arange: torch.range(first, last), which includes the last
   empty: torch.Tensor(sizes...)
   full: torch.Tensor(sizes...):fill(value)
   zeros_like: torch.zeros(x:size())
   ones_like: torch.ones(x:size())
   randint: torch.LongTensor(sizes...):random(low, high)
   stack: torch.cat(tensors, dim), on views with a new dimension
   outer: torch.ger(x, y)
   no_grad: nothing, since tensors track no gradients
   nn optim: a package of its own, without torch. before it
]]
setmetatable(pytorch.torch, { __index = pytorch.tensor })

pytorch.module = parse [[
   eval: net:evaluate()
   zero_grad: net:zeroGradParameters()
   add_module append: net:add(layer)
   state_dict named_parameters: net:parameters()
   children: net.modules
   to cpu: net:float() or net:double()
]]

pytorch.global = parse [[
   len: #x
   range: for i = 1, n do
   True: true
   False: false
   None: nil
   str: tostring(x)
]]

return pytorch
