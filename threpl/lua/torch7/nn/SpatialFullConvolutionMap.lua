-- nn.SpatialFullConvolutionMap(connTable, kW, kH, [dW], [dH])
-- A full 2-D convolution with one kernel for each row of a table from `nn.tables`.

local SpatialFullConvolutionMap = torch.class('nn.SpatialFullConvolutionMap', 'nn.Module')

require('nn.support.connection_maps').define(SpatialFullConvolutionMap, true)
