-- Making and drawing a layer's parameters.

local torch = require 'torch'

local parameters = {}

local GRADIENTS = {weight = 'gradWeight', bias = 'gradBias'}

--- Gives a layer its 'weight' or 'bias' at these sizes, and the gradient to go with it.
function parameters.create(layer, name, ...)
   layer[name], layer[GRADIENTS[name]] = torch.Tensor(...):zero(), torch.Tensor(...):zero()
end

--- Draws the weight and then the bias uniformly: with deviation `stdv`, or else within 1/sqrt(fanIn).
function parameters.draw(layer, stdv, fanIn)
   local bound = stdv and stdv * math.sqrt(3) or 1 / math.sqrt(fanIn)
   if layer.weight then layer.weight:uniform(-bound, bound) end
   if layer.bias then layer.bias:uniform(-bound, bound) end
   return layer
end

return parameters
