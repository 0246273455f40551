-- nn.Bilinear(inputSize1, inputSize2, outputSize, [bias])
-- For a table of two matrices {a, b}: y[n][k] = a[n] * W[k] * b[n] + bias[k].

local nn = require 'nn'
local broadcast = require 'nn.support.broadcast'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local pairing = require 'nn.support.vector_pairs'
local parameters = require 'nn.support.parameters'
local kernels = require('threpl.call').service('kernels.bilinear')

local Bilinear = torch.class('nn.Bilinear', 'nn.Module')

function Bilinear:__init(inputSize1, inputSize2, outputSize, bias)
   pairing.init(self)
   parameters.create(
      self,
      'weight',
      expect.size(self, outputSize, 'outputSize'),
      expect.size(self, inputSize1, 'inputSize1'),
      expect.size(self, inputSize2, 'inputSize2')
   )
   if bias ~= false then parameters.create(self, 'bias', outputSize) end
   self:reset()
end

function Bilinear:reset(stdv) return parameters.draw(self, stdv, self.weight:size(2)) end

local function checked(self, input)
   local weight = self.weight
   local a, b = expect.like(self, expect.list(self, input, 2)[1], weight), expect.like(self, input[2], weight)
   local wanted = string.format('{%dx%d, %dx%d}', a:size(1), weight:size(2), a:size(1), weight:size(3))
   if expect.shape(input) == wanted then return a, b end
   expect.fail(
      self,
      'size mismatch: the input is %s, but the %s weight needs %s',
      expect.shape(input),
      expect.shape(weight),
      wanted
   )
end

local function gradientOf(self, a, gradOutput)
   return expect.like(self, gradOutput, a, 'gradOutput'):contiguous():view(a:size(1), self.weight:size(1))
end

function Bilinear:updateOutput(input)
   local a, b = checked(self, input)
   local output = self.output:resize(a:size(1), self.weight:size(1))
   kernels.forward(output, a, b, self.weight)
   return self.bias and output:add(broadcast.over(self, self.bias, output)) or output
end

function Bilinear:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local a, b = checked(self, input)
   local gradInput = buffers.gradInputs(self, input)
   kernels.backward(gradInput[1], gradInput[2], gradientOf(self, a, gradOutput), a, b, self.weight)
   return gradInput
end

function Bilinear:accGradParameters(input, gradOutput, scale)
   local a, b = checked(self, input)
   local gradient = gradientOf(self, a, gradOutput)
   kernels.accumulate(self.gradWeight, gradient, a, b, scale or 1)
   if self.bias then broadcast.accumulate(self, self.gradBias, gradient, scale) end
end

Bilinear.sharedAccUpdateGradParameters = nn.Module.defaultAccUpdateGradParameters

function Bilinear:__tostring__()
   local outputs, first, second = unpack(self.weight:size():totable())
   local suffix = self.bias and '' or ' without bias'
   return string.format('%s(%dx%d -> %d) %s', torch.type(self), first, second, outputs, suffix)
end
