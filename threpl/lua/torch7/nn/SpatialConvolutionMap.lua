-- nn.SpatialConvolutionMap(connTable, kW, kH, [dW], [dH])
-- A 2-D convolution with one kernel for each row of a table from `nn.tables`.

local SpatialConvolutionMap = torch.class('nn.SpatialConvolutionMap', 'nn.Module')

require('nn.support.connection_maps').define(SpatialConvolutionMap, false)

--- Shrinks the weight and the bias by this fraction.
function SpatialConvolutionMap:decayParameters(decay)
   for _, x in ipairs { self.weight, self.bias } do
      x:add(-decay, x)
   end
end
