-- The family of dropout layers.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local kernels = require('threpl.call').service('kernels.dropout')

local dropout = {}

local function isDrawing(self) return self.train or self.stochastic_inference end

--- Refuses a probability that is none, or that would leave `v2` dividing by zero.
local function checkProbability(self)
   if self.p >= 0 and (self.p < 1 or self.p == 1 and not self.v2) then return end
   expect.fail(self, 'illegal percentage %g, must be 0 <= p < 1', self.p)
end

--- `v2` chooses to rescale in training rather than in evaluation.
function dropout.init(self, p, stochasticInference, v2)
   nn.Module.__init(self)
   self.p, self.v2, self.stochastic_inference = expect.number(self, p or 0.5, 'p'), v2, stochasticInference or false
   self.train, self.noise = true, torch.Tensor()
   if v2 ~= nil then checkProbability(self) end
end

local function noiseSizes(self, input, planeRank)
   local sizes, rank = input:size(), input:dim()
   if rank ~= planeRank + 1 and rank ~= planeRank + 2 then
      expect.fail(
         self,
         'Input must be %dD (a batch) or %dD, but is %s',
         planeRank + 2,
         planeRank + 1,
         expect.shape(input)
      )
   end
   for dim = rank - planeRank + 1, rank do
      sizes[dim] = 1
   end
   return sizes
end

--- `source` in `result`: as it is, or at its expected size if training does not rescale.
local function withoutNoise(self, result, source)
   if not self.v2 and self.p > 0 then return result:mul(source, 1 - self.p) end
   return self.inplace and result or result:copy(source)
end

local function prepared(self, result, source, role)
   expect.like(self, source, result, role)
   return self.inplace and result:set(source) or result:resizeAs(source)
end

--- Gives a class its methods. With a `planeRank`, that many last dimensions share each draw.
function dropout.define(class, planeRank)
   local function isMasking(self) return isDrawing(self) and (planeRank or self.p > 0) end

   function class:updateOutput(input)
      local output = prepared(self, self.output, expect.real(self, input))
      if not isMasking(self) then return withoutNoise(self, output, input) end
      checkProbability(self)
      self.noise = self.noise or input.new()
      if planeRank then
         self.noise:resize(noiseSizes(self, input, planeRank))
      else
         self.noise:resizeAs(input)
      end
      kernels.drop(output, input, self.noise, 1 - self.p, self.v2, torch._gen)
      return output
   end

   function class:updateGradInput(input, gradOutput)
      local gradInput = prepared(self, self.gradInput, gradOutput, 'gradOutput')
      if not isMasking(self) then return withoutNoise(self, gradInput, gradOutput) end
      return gradInput:cmul(gradOutput, planeRank and self.noise:expandAs(input) or self.noise)
   end

   function class:setp(p) self.p = expect.number(self, p, 'p') end

   function class:clearState() return nn.Module.clearState(nn.utils.clear(self, 'noise')) end

   function class:__tostring__() return string.format('%s(%f)', torch.type(self), self.p) end
end

return dropout
