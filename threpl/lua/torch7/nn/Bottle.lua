-- nn.Bottle(module, [nInputDim], [nOutputDim])
-- Lets a module that takes nInputDim dimensions, by default 2, take more: the leading ones become one batch.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local Bottle, parent = torch.class('nn.Bottle', 'nn.Decorator')

function Bottle:__init(module, nInputDim, nOutputDim)
   parent.__init(self, module)
   self.nInputDim = expect.size(self, nInputDim or 2, 'nInputDim')
   self.nOutputDim = expect.size(self, nOutputDim or self.nInputDim, 'nOutputDim')
   -- For Torch7, when it loads this layer.
   self.dimDelta = self.nInputDim - self.nOutputDim
   self.inShape, self.outShape = torch.zeros(self.nInputDim), torch.zeros(self.nOutputDim)
end

local function batchRank(self, input) return expect.tensor(self, input):dim() - self.nInputDim + 1 end

--- `x` with its first `count` dimensions as one.
local function merged(x, count)
   if count <= 1 then return x end
   return x:contiguous():view(-1, unpack(x:size():totable(), count + 1))
end

function Bottle:updateOutput(input)
   local count = batchRank(self, input)
   local output = self:rethrowErrors(self.modules[1], 1, 'updateOutput', merged(input, count))
   if count <= 1 then return self.output:set(output) end
   if expect.tensor(self, output, "module's output"):dim() ~= self.nOutputDim then
      expect.fail(
         self,
         'Wrong number of output dims on module: expected %d, but its output is %s',
         self.nOutputDim,
         expect.shape(output)
      )
   end
   local sizes = { unpack(input:size():totable(), 1, count - 1) }
   sizes[count] = -1
   for dim = 2, output:dim() do
      sizes[#sizes + 1] = output:size(dim)
   end
   return self.output:view(output:contiguous(), unpack(sizes))
end

local function inner(self, method, input, gradOutput, amount)
   local count = batchRank(self, input)
   local gradient = merged(expect.gradient(self, gradOutput), count)
   return self:rethrowErrors(self.modules[1], 1, method, merged(input, count), gradient, amount)
end

function Bottle:updateGradInput(input, gradOutput)
   inner(self, 'updateGradInput', input, gradOutput)
   local gradient = self.modules[1].gradInput
   self.gradInput = gradient and buffers.typed(self, 'gradInput', gradient):view(gradient:contiguous(), input:size())
   return self.gradInput
end

for _, method in ipairs { 'accGradParameters', 'accUpdateGradParameters', 'sharedAccUpdateGradParameters' } do
   Bottle[method] = function(self, ...) inner(self, method, ...) end
end
