-- Convolutions in which a table says which input planes feed which output planes.
--
-- They run as dense convolutions whose other kernels are zero: BLAS is that much faster than a
-- loop over the connections.

local nn = require 'nn'
local convolution = require 'nn.support.convolution'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local space = require('nn.support.windows').spatial
local kernels = require('threpl.call').service('kernels.convolution.sparse')

local connections = {}

local function construct(self, connTable, ...)
   nn.Module.__init(self)
   if not torch.isTensor(connTable) or connTable:dim() ~= 2 or connTable:size(2) ~= 2 or connTable:min() < 1 then
      expect.fail(
         self,
         'the connection table needs a row for each pair of planes, counted from 1, but is %s',
         expect.describe(connTable)
      )
   end
   self.connTable = connTable
   convolution.store(self, space, connTable:select(2, 1):max(), connTable:select(2, 2):max(), ...)
   convolution.create(self, space, connTable:size(1))
end

local function reset(self, stdv)
   if stdv then return parameters.draw(self, stdv) end
   local targets, fanIn = self.connTable:select(2, 2):totable(), {}
   for _, target in ipairs(targets) do
      fanIn[target] = (fanIn[target] or 0) + self.kW * self.kH
   end
   for i, target in ipairs(targets) do
      parameters.draw({ weight = self.weight[i] }, nil, fanIn[target])
   end
   for target = 1, self.nOutputPlane do
      -- A plane that nothing feeds would get an infinite bound, and in Torch7 a bias of NaN.
      parameters.draw({ bias = self.bias:narrow(1, target, 1) }, nil, fanIn[target] or math.huge)
   end
   return self
end

function connections.define(class, full)
   class.__init, class.reset = construct, reset
   convolution.passes(class, {
      space = space,
      full = full,
      kernels = 'kernels.convolution.sparse',
      dense = function(layer, weight, name, input)
         local first, second = layer.nOutputPlane, layer.nInputPlane
         if torch.isTensor(input) and input:dim() > 2 then -- it may have further planes, which nothing is connected to
            second = math.max(second, input:size(input:dim() - 2))
         end
         if full then
            first, second = second, first
         end
         local dense = weight.new(first, second, layer.kH, layer.kW):zero()
         if name == 'weight' then kernels.expand(torch.type(layer), dense, weight, layer.connTable, full) end
         return dense
      end,
      collect = function(layer, dense)
         kernels.collect(torch.type(layer), dense, layer.gradWeight, layer.connTable, full)
      end,
   })
end

return connections
