-- nn.WeightNorm(module, [outputDim])
-- Trains a module's weight as a direction `v` and a length `g` for each output, along outputDim, by default 1.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local WeightNorm, parent = torch.class('nn.WeightNorm', 'nn.Decorator')

--- A view of a tensor of the weight's size, with the outputs first.
local function outputsFirst(self, x)
   for dim = self.outputDim, 2, -1 do
      x = x:transpose(dim, dim - 1)
   end
   return x
end

local function acrossRows(self, values) return values:view(-1, 1):expandAs(self.v) end

local function adoptWeight(self)
   self.weight, self.gradWeight = self.modules[1].weight, self.modules[1].gradWeight
end

function WeightNorm:__init(module, outputDim)
   parent.__init(self, module)
   self.outputDim = outputDim or 1
   local weight = expect.tensor(self, module.weight, "module's weight")
   local outputs = weight:size(expect.dimension(self, weight, self.outputDim))
   adoptWeight(self)
   self.bias, self.gradBias, self.otherDims = module.bias, module.gradBias, weight:nElement() / outputs
   self.viewIn, self.viewOut = torch.LongStorage { outputs, self.otherDims }, outputsFirst(self, weight):size()
   self.weightSize = weight:size()
   for _, name in ipairs { 'v', 'gradV' } do
      self[name] = weight.new(outputs, self.otherDims):zero()
   end
   for _, name in ipairs { 'g', 'gradG', '_norm', '_scale' } do
      self[name] = weight.new(outputs, 1):zero()
   end
   self:resetInit()
end

--- Draws the directions afresh, and zeroes the bias.
function WeightNorm:resetInit()
   self.g:norm(self.v:normal(0, math.sqrt(2 / self.v:size(2))), 2, 2)
   if self.bias then self.bias:zero() end
end

--- Recomputes the module's weight from `v` and `g`.
function WeightNorm:updateWeight()
   self._scale:cdiv(self.g, self._norm:norm(self.v, 2, 2):pow(2):add(1e-4):sqrt())
   outputsFirst(self, self.modules[1].weight):copy(torch.cmul(self.v, acrossRows(self, self._scale)))
end

function WeightNorm:evaluate()
   if self.train ~= false then self:updateWeight() end
   parent.evaluate(self)
end

function WeightNorm:updateOutput(input)
   if self.train ~= false then self:updateWeight() end
   return parent.updateOutput(self, input)
end

function WeightNorm:accGradParameters(input, gradOutput, scale)
   -- The module's gradWeight is no parameter's gradient, so nobody else can be relied on to zero it.
   self.modules[1].gradWeight:zero()
   parent.accGradParameters(self, input, gradOutput, scale or 1)
   local gradient = outputsFirst(self, self.modules[1].gradWeight):contiguous():viewAs(self.v)
   local ofLength = torch.cmul(gradient, self.v):sum(2):cdiv(self._norm)
   self.gradG:add(ofLength)
   gradient:addcmul(-1, self.v, acrossRows(self, ofLength:cdiv(self._norm)))
   self.gradV:addcmul(gradient, acrossRows(self, self._scale))
end

function WeightNorm:parameters() return { self.v, self.g, self.bias }, { self.gradV, self.gradG, self.gradBias } end

WeightNorm.zeroGradParameters, WeightNorm.updateParameters = nn.Module.zeroGradParameters, nn.Module.updateParameters
WeightNorm.accUpdateGradParameters = nn.Module.sharedAccUpdateGradParameters
WeightNorm.sharedAccUpdateGradParameters = nn.Module.sharedAccUpdateGradParameters

-- The weight is only a cache of these, so it is they that must be shared.
local SOURCES = { weight = { 'v', 'g' }, gradWeight = { 'gradV', 'gradG' } }

function WeightNorm:share(other, ...)
   for _, name in ipairs { ... } do
      nn.Module.share(self, other, name, unpack(SOURCES[name] or {}))
   end
   return parent.share(self, other, ...)
end

function WeightNorm:read(file)
   parent.read(self, file)
   -- Torch7 leaves these at other sizes than their parameters.
   self.gradV:resize(self.viewIn)
   self.gradG:resizeAs(self.g)
   if self.weight then return end
   -- Torch7 leaves the weight out of the file.
   local module = self.modules[1]
   module.weight, module.gradWeight = self.v.new(self.weightSize), self.v.new(self.weightSize):zero()
   adoptWeight(self)
   self:updateWeight()
end
