-- Making and drawing a layer's parameters.

local parameters = {}

--- Gives a layer a parameter such as 'weight' at these sizes, and the gradient to go with it.
--- Fresh tensors are zero, and a large one takes no memory until it is written.
function parameters.create(layer, name, ...)
   layer[name], layer['grad' .. name:gsub('^.', string.upper)] = torch.Tensor(...), torch.Tensor(...)
end

--- Removes the bias, and returns the layer.
function parameters.removeBias(layer)
   layer.bias, layer.gradBias = nil, nil
   return layer
end

--- Draws the weight and then the bias uniformly: with deviation `stdv`, or else within 1/sqrt(fanIn).
function parameters.draw(layer, stdv, fanIn)
   local bound = stdv and stdv * math.sqrt(3) or 1 / math.sqrt(fanIn)
   if layer.weight then layer.weight:uniform(-bound, bound) end
   if layer.bias then layer.bias:uniform(-bound, bound) end
   return layer
end

--- A step of gradient descent for any layer's parameters, which leaves their gradients as they were.
function parameters.step(layer, input, gradOutput, learningRate)
   local values, gradients = layer:parameters()
   local kept = {}
   for i, gradient in ipairs(gradients) do
      kept[i] = gradient:clone()
   end
   layer:zeroGradParameters()
   local ok, problem = pcall(layer.accGradParameters, layer, input, gradOutput, 1)
   for i, gradient in ipairs(gradients) do
      if ok then values[i]:add(-learningRate, gradient) end
      gradient:copy(kept[i])
   end
   if not ok then error(problem, 0) end
end

--- How `tostring` shows a linear map.
function parameters.describe(layer, inputs, outputs)
   return string.format('%s(%d -> %d)%s', torch.type(layer), inputs, outputs, layer.bias and '' or ' without bias')
end

return parameters
