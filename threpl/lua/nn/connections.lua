-- Convolutions in which a table says which input planes feed which output planes.
--
-- They run as dense convolutions whose other kernels are zero: BLAS is that much faster than a
-- loop over the connections.

local torch = require 'torch'
local nn = require 'nn'
local convolution = require 'nn.convolution'
local expect = require 'nn.expect'
local parameters = require 'nn.parameters'
local space = require('nn.windows').spatial

local connections = {}

--- The row of the dense weight for each connection, and the weight's two leading sizes.
local function places(layer, full)
   local from, to = layer.connTable:select(2, 1):long(), layer.connTable:select(2, 2):long()
   if full then return (from - 1) * layer.nOutputPlane + to, layer.nInputPlane, layer.nOutputPlane end
   return (to - 1) * layer.nInputPlane + from, layer.nOutputPlane, layer.nInputPlane
end

local function byKernel(dense)
   return dense:view(-1, dense:size(3), dense:size(4))
end

local function construct(self, connTable, ...)
   nn.Module.__init(self)
   if not torch.isTensor(connTable) or connTable:dim() ~= 2 or connTable:size(2) ~= 2 or connTable:min() < 1 then
      expect.fail(self, 'the connection table needs a row for each pair of planes, counted from 1, but is %s',
         expect.describe(connTable))
   end
   self.connTable = connTable
   convolution.store(self, space, connTable:select(2, 1):max(), connTable:select(2, 2):max(), ...)
   convolution.create(self, space, connTable:size(1))
end

local function reset(self, stdv)
   if stdv then return parameters.draw(self, stdv) end
   local targets, fanIn = self.connTable:select(2, 2):totable(), {}
   for _, target in ipairs(targets) do fanIn[target] = (fanIn[target] or 0) + self.kW * self.kH end
   for i, target in ipairs(targets) do parameters.draw({weight = self.weight[i]}, nil, fanIn[target]) end
   for target = 1, self.nOutputPlane do
      -- A plane that nothing feeds would get an infinite bound, and in Torch7 a bias of NaN.
      parameters.draw({bias = self.bias:narrow(1, target, 1)}, nil, fanIn[target] or math.huge)
   end
   return self
end

function connections.define(class, full)
   class.__init, class.reset = construct, reset
   convolution.passes(class, {
      space = space,
      full = full,
      dense = function(layer, kernels, name)
         local rows, first, second = places(layer, full)
         local dense = kernels.new(first, second, layer.kH, layer.kW):zero()
         if name == 'weight' then byKernel(dense):indexAdd(1, rows, kernels) end
         return dense
      end,
      collect = function(layer, dense) layer.gradWeight:add(byKernel(dense):index(1, (places(layer, full)))) end,
   })
end

return connections
