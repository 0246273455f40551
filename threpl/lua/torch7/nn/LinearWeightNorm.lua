-- nn.LinearWeightNorm(inputSize, outputSize, [bias], [eps = 1e-16])
-- A Linear that learns each row of its weight as a direction `v` and a length `g`.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'

local LinearWeightNorm, parent = torch.class('nn.LinearWeightNorm', 'nn.Linear')

function LinearWeightNorm:__init(inputSize, outputSize, bias, eps)
   nn.Module.__init(self)
   inputSize, outputSize = expect.size(self, inputSize, 'inputSize'), expect.size(self, outputSize, 'outputSize')
   self.inputSize, self.outputSize, self.eps = inputSize, outputSize, expect.number(self, eps or 1e-16, 'eps')
   parameters.create(self, 'v', outputSize, inputSize)
   parameters.create(self, 'g', outputSize, 1)
   if bias ~= false then parameters.create(self, 'bias', outputSize) end
   self.weight, self.norm, self.scale = self.v:clone(), self.g:clone(), self.g:clone()
   self:reset()
end

local function rowLengths(self, result, matrix) return result:norm(matrix, 2, 2):cmax(self.eps) end

function LinearWeightNorm:reset(stdv)
   self.weight:resizeAs(self.v)
   return parameters.draw(self, stdv, self.inputSize):initFromWeight()
end

--- Sets `v` and `g` so that they stand for a matrix, by default the layer's `weight`.
function LinearWeightNorm:initFromWeight(weight)
   rowLengths(self, self.g, self.v:copy(weight or self.weight))
   return self
end

--- Works out `weight` from `v` and `g`.
function LinearWeightNorm:updateWeightMatrix()
   self.scale:cdiv(self.g, rowLengths(self, self.norm, self.v))
   self.weight:cmul(self.v, self.scale:expandAs(self.v))
end

local function copyInto(target, source)
   target:type(source.weight:type()).weight:copy(source.weight)
   if source.bias then target.bias:copy(source.bias) end
   return target
end

--- A new layer that computes what an nn.Linear does.
function LinearWeightNorm.fromLinear(linear)
   local outputs, inputs = linear.weight:size(1), linear.weight:size(2)
   return copyInto(nn.LinearWeightNorm(inputs, outputs, linear.bias ~= nil), linear):initFromWeight()
end

--- A new nn.Linear that computes what this layer does.
function LinearWeightNorm:toLinear()
   self:updateWeightMatrix()
   return copyInto(nn.Linear(self.inputSize, self.outputSize, self.bias ~= nil), self)
end

function LinearWeightNorm:parameters() return { self.v, self.g, self.bias }, { self.gradV, self.gradG, self.gradBias } end

--- Also fixes the weight, which is then not worked out again until `training`.
function LinearWeightNorm:evaluate()
   if self.train ~= false then self:updateWeightMatrix() end
   parent.evaluate(self)
end

function LinearWeightNorm:updateOutput(input)
   if self.train ~= false or self.weight:dim() == 0 then self:updateWeightMatrix() end
   return parent.updateOutput(self, input)
end

function LinearWeightNorm:accGradParameters(input, gradOutput, scale)
   local v, gradWeight = self.v, self.v:clone():zero()
   self.gradWeight = gradWeight
   parent.accGradParameters(self, input, gradOutput, scale)
   self.gradWeight = nil
   -- The part of the gradient along each row changes its length, and the rest turns it.
   local directions = torch.cdiv(v, self.norm:expandAs(v))
   local along = torch.cmul(gradWeight, directions):sum(2)
   self.gradG:add(along)
   self.gradV:addcmul(gradWeight:addcmul(-1, directions, along:expandAs(v)), self.scale:expandAs(v))
end

LinearWeightNorm.defaultAccUpdateGradParameters = parameters.step

function LinearWeightNorm:clearState() return parent.clearState(nn.utils.clear(self, 'weight', 'norm', 'scale')) end

function LinearWeightNorm:__tostring__() return parameters.describe(self, self.inputSize, self.outputSize) end
