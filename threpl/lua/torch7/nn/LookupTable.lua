-- nn.LookupTable(nIndex, nOutput, [paddingValue], [maxNorm], [normType])
-- An embedding: each number from 1 to nIndex, in a vector or a matrix of any type, becomes a learned vector.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local kernels = require('threpl.call').service('kernels.embedding')

local LookupTable, parent = torch.class('nn.LookupTable', 'nn.Module')

LookupTable.__version = 4

function LookupTable:__init(nIndex, nOutput, paddingValue, maxNorm, normType)
   parent.__init(self)
   parameters.create(self, 'weight', expect.size(self, nIndex, 'nIndex'), expect.size(self, nOutput, 'nOutput'))
   self.paddingValue, self.maxNorm, self.normType = paddingValue or 0, maxNorm, normType
   self:reset()
end

function LookupTable:reset(stdv) self.weight:normal(0, stdv or 1) end

local function set(self, field, value)
   self[field] = value
   return self
end

--- Names an index whose row gets no gradient. Like the next four methods, it returns the layer.
function LookupTable:setPadding(index) return set(self, 'paddingValue', index) end

--- Makes `forward` shrink, in the weight itself, each row that it looks up to at most this norm.
function LookupTable:setMaxNorm(limit) return set(self, 'maxNorm', limit) end

--- Chooses the p of the norm that `setMaxNorm` limits. The default is 2.
function LookupTable:setNormType(p) return set(self, 'normType', p) end

--- Divides each row's gradient by the number of times that the input names it.
function LookupTable:scaleGradByFreq() return set(self, 'shouldScaleGradByFreq', true) end

--- Drops `gradWeight` to save memory. The layer can then learn only through `accUpdateGradParameters`.
function LookupTable:accUpdateOnly() return set(self, 'gradWeight', nil) end

local function checked(self, input)
   if expect.tensor(self, input):dim() <= 2 then return input end
   expect.fail(self, 'input must be a vector or matrix, but is %s', expect.shape(input))
end

--- Applies `maxNorm` to the rows that the input names.
function LookupTable:renorm(input)
   if self.maxNorm then kernels.limit_norms(self.weight, checked(self, input), self.maxNorm, self.normType or 2) end
end

function LookupTable:updateOutput(input)
   self:renorm(input)
   local sizes = checked(self, input):size():totable()
   sizes[#sizes + 1] = self.weight:size(2)
   kernels.look_up(self.output:resize(unpack(sizes)), self.weight, input)
   return self.output
end

function LookupTable:updateGradInput(input)
   self.gradInput = buffers.zerosLike(self.gradInput, checked(self, input))
   return self.gradInput
end

function LookupTable:accGradParameters(input, gradOutput, scale)
   if not self.gradWeight then expect.fail(self, 'after accUpdateOnly, use backwardUpdate instead of backward') end
   kernels.accumulate(
      self.gradWeight,
      expect.tensor(self, gradOutput, 'gradOutput'),
      checked(self, input),
      scale or 1,
      self.paddingValue or 0,
      self.shouldScaleGradByFreq
   )
end

LookupTable.sharedAccUpdateGradParameters = nn.Module.defaultAccUpdateGradParameters
