-- cudnn's softmaxes and cross-entropy over the planes of volumes, which run the spatial ones with time folded into
-- height. nn has nothing to stand for them, so they keep their names, also where no script has required cudnn.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local volumetric = {}

--- `x` with one axis in the place of time and height.
local function folded(layer, x, least, most, role)
   local sizes = expect.tensor(layer, x, role):size():totable()
   if #sizes < least or #sizes > most then
      expect.fail(layer, 'the %s must have %d dimensions, but is %s', role, most, expect.shape(x))
   end
   sizes[#sizes - 2] = sizes[#sizes - 2] * sizes[#sizes - 1]
   table.remove(sizes, #sizes - 1)
   return x:contiguous():view(unpack(sizes))
end

--- cudnn's class if there is one, as a file for cudnn.torch needs.
local function spatial(name, otherwise) return torch.getconstructortable('cudnn.' .. name) or otherwise end

for _, name in ipairs { 'SoftMax', 'LogSoftMax' } do
   local class, parent = torch.class('cudnn.Volumetric' .. name, 'nn.Module', volumetric)

   function class:__init()
      parent.__init(self)
      self.ssm = spatial('Spatial' .. name, nn['Spatial' .. name])()
   end

   function class:updateOutput(input)
      self.output = self.ssm:updateOutput(folded(self, input, 4, 5, 'input')):viewAs(input)
      return self.output
   end

   function class:updateGradInput(input, gradOutput)
      local x, gradient = folded(self, input, 4, 5, 'input'), folded(self, gradOutput, 4, 5, 'gradOutput')
      self.gradInput = self.ssm:updateGradInput(x, gradient):viewAs(input)
      return self.gradInput
   end

   function class:clearState()
      self.ssm:clearState()
      return parent.clearState(self)
   end
end

local CrossEntropy, parent = torch.class('cudnn.VolumetricCrossEntropyCriterion', 'nn.Criterion', volumetric)

function CrossEntropy:__init(weights)
   parent.__init(self)
   self.scec = spatial('SpatialCrossEntropyCriterion')(weights)
end

local function operands(self, input, target)
   return folded(self, input, 5, 5, 'input'), folded(self, target, 4, 4, 'target')
end

function CrossEntropy:updateOutput(input, target)
   self.output = self.scec:updateOutput(operands(self, input, target))
   return self.output
end

function CrossEntropy:updateGradInput(input, target)
   self.gradInput = self.scec:updateGradInput(operands(self, input, target)):viewAs(input)
   return self.gradInput
end

return volumetric
