-- nn.Linear(inputSize, outputSize, [bias])
-- A linear map, y = W x + b, of a vector or of each row of a matrix.

local nn = require 'nn'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'

local Linear, parent = torch.class('nn.Linear', 'nn.Module')

function Linear:__init(inputSize, outputSize, bias)
   parent.__init(self)
   inputSize, outputSize = expect.size(self, inputSize, 'inputSize'), expect.size(self, outputSize, 'outputSize')
   parameters.create(self, 'weight', outputSize, inputSize)
   if bias ~= false then parameters.create(self, 'bias', outputSize) end
   self:reset()
end

--- Removes the bias, and returns the layer.
function Linear:noBias() return parameters.removeBias(self) end

function Linear:reset(stdv) return parameters.draw(self, stdv, self.weight:size(2)) end

--- Keeps `self.addBuffer` a vector of ones, one for each row of the input.
function Linear:updateAddBuffer(input)
   local ones, rows = self.addBuffer or input.new(), input:size(1)
   if ones:nElement() ~= rows then self.addBuffer = ones:resize(rows):fill(1) end
end

function Linear:updateOutput(input)
   local output, weight, bias = self.output, self.weight, self.bias
   local width = weight:size(1)
   if expect.rows(self, input, weight:size(2)) == 1 then
      output:resize(width)
      return bias and output:addmv(bias, weight, input) or output:mv(weight, input)
   end
   local rows = input:size(1)
   output:resize(rows, width)
   if not bias then return output:mm(input, weight:t()) end
   return output:addmm(bias:contiguous():view(1, width):expand(rows, width), input, weight:t())
end

function Linear:updateGradInput(input, gradOutput)
   local gradInput = self.gradInput
   if not gradInput then return end
   gradInput:resizeAs(input)
   if input:dim() == 1 then return gradInput:addmv(0, gradInput, 1, self.weight:t(), gradOutput) end
   return gradInput:addmm(0, gradInput, 1, gradOutput, self.weight)
end

function Linear:accGradParameters(input, gradOutput, scale)
   scale = scale or 1
   if input:dim() == 1 then
      self.gradWeight:addr(scale, gradOutput, input)
      if self.bias then self.gradBias:add(scale, gradOutput) end
      return
   end
   local byUnit = gradOutput:t()
   self.gradWeight:addmm(scale, byUnit, input)
   if self.bias then
      self:updateAddBuffer(input)
      self.gradBias:addmv(scale, byUnit, self.addBuffer)
   end
end

-- The gradients do not depend on the parameters, so sharing needs no detour.
function Linear:sharedAccUpdateGradParameters(...) self:defaultAccUpdateGradParameters(...) end

function Linear:clearState() return parent.clearState(nn.utils.clear(self, 'addBuffer')) end

function Linear:__tostring__() return parameters.describe(self, self.weight:size(2), self.weight:size(1)) end
