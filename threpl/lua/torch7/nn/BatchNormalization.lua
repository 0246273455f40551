-- nn.BatchNormalization(nFeature, [eps = 1e-5], [momentum = 0.1], [affine = true])
-- Gives each column of a batch zero mean and unit variance, and then a learnt scale and shift.
-- After `evaluate()` it uses the running averages that training kept.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local planes = require 'nn.support.planes'
local kernels = require('threpl.call').service('kernels.batch_norm')

local BatchNormalization, parent = torch.class('nn.BatchNormalization', 'nn.Module')

BatchNormalization.__version, BatchNormalization.nDim = 2, 2

function BatchNormalization:__init(nFeature, eps, momentum, affine)
   parent.__init(self)
   nFeature = planes.whole(self, nFeature, 'the number of features', 1)
   self.eps, self.momentum = expect.number(self, eps or 1e-5, 'eps'), expect.number(self, momentum or 0.1, 'momentum')
   self.affine, self.train = expect.flag(self, affine, 'affine', true), true
   self.running_mean, self.running_var = torch.zeros(nFeature), torch.ones(nFeature)
   if not self.affine then return end
   parameters.create(self, 'weight', nFeature)
   parameters.create(self, 'bias', nFeature)
   self:reset()
end

function BatchNormalization:reset()
   self.running_mean:zero()
   self.running_var:fill(1)
   if self.weight then self.weight:uniform() end
   if self.bias then self.bias:zero() end
end

--- Raises an error unless the input is a batch with this layer's features. Evaluation also takes one sample.
function BatchNormalization:checkInputDim(input)
   local sizes = planes.sizes(planes.real(self, input))
   if #sizes ~= self.nDim and (#sizes ~= self.nDim - 1 or self.train ~= false) then
      expect.fail(
         self,
         'only mini-batch supported (%dD tensor), got %dD tensor instead: %s',
         self.nDim,
         #sizes,
         planes.text(sizes)
      )
   end
   planes.count(self, sizes, #sizes - self.nDim + 2, self.running_mean:nElement())
end

local function batched(layer, x) return x:dim() < layer.nDim and nn.utils.addSingletonDimension(x, 1) or x end

--- The input as a batch, its number of features, and whether to use its own statistics.
local function prepare(layer, input)
   layer:checkInputDim(input)
   input = batched(layer, input)
   local count = input:size(2)
   return input, count, layer.train and input:nElement() > count
end

function BatchNormalization:updateOutput(input)
   local x, count, train = prepare(self, input)
   local weight, bias = planes.vector(self, 'weight', count), planes.vector(self, 'bias', count)
   local mean, variance = planes.vector(self, 'running_mean', count), planes.vector(self, 'running_var', count)
   self.save_mean, self.save_std = (self.save_mean or x.new()):resize(count), (self.save_std or x.new()):resize(count)
   local source, result = planes.prepare(x, self.output, planes.sizes(x))
   kernels.forward(
      source,
      result,
      weight,
      bias,
      mean,
      variance,
      self.save_mean,
      self.save_std,
      train,
      self.momentum,
      self.eps
   )
   return result
end

--- Computes gradInput if `wantsInput`, and the parameters' gradients if there is a `scale`.
local function backward(layer, input, gradOutput, wantsInput, scale)
   local x, count, train = prepare(layer, input)
   if train and not (layer.save_mean and layer.save_mean:nElement() == count) then
      expect.fail(layer, 'must call :updateOutput() first')
   end
   gradOutput = planes.gradient(layer, batched(layer, expect.tensor(layer, gradOutput, 'gradOutput')), planes.sizes(x))
   local gradInput = wantsInput and layer.gradInput or nil
   if gradInput then
      if x:storage() == gradInput:storage() then x = x:clone() end
      gradOutput = planes.prepare(gradOutput, gradInput, planes.sizes(input))
      gradInput = batched(layer, gradInput)
   end
   local function vector(name) return planes.vector(layer, name, count) end
   kernels.backward(
      x,
      gradOutput,
      gradInput,
      vector 'weight',
      scale and vector 'gradWeight',
      scale and vector 'gradBias',
      vector(train and 'save_mean' or 'running_mean'),
      vector(train and 'save_std' or 'running_var'),
      train,
      scale or 1,
      layer.eps
   )
   return layer.gradInput
end

function BatchNormalization:backward(input, gradOutput, scale)
   return backward(self, input, gradOutput, true, scale or 1)
end

function BatchNormalization:updateGradInput(input, gradOutput) return backward(self, input, gradOutput, true, nil) end

function BatchNormalization:accGradParameters(input, gradOutput, scale)
   backward(self, input, gradOutput, false, scale or 1)
end

function BatchNormalization:clearState()
   nn.utils.clear(self, 'save_mean', 'save_std')
   -- Buffers that come in Torch7's files.
   nn.utils.clear(self, '_input', '_gradOutput', 'buffer', 'buffer2', 'centered', 'normalized', 'std')
   return parent.clearState(self)
end

function BatchNormalization:__tostring__()
   return ('%s (%dD) (%d)'):format(torch.type(self), self.nDim, self.running_mean:nElement())
end
