-- nn.View(size...)
-- Shows its input at other sizes, one of which may be -1. What is left over becomes a batch dimension.
-- `setNumInputDims(count)` says how many last dimensions make one sample.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local reshaping = require 'nn.support.reshaping'

local View, parent = torch.class('nn.View', 'nn.Module')

function View:__init(...)
   parent.__init(self)
   self:resetSize(...)
end

--- Changes the sizes, and returns the layer.
function View:resetSize(...)
   local sizes, count, free = buffers.sizes(self, ...), 1, 0
   for i = 1, #sizes do
      if sizes[i] >= 0 then
         count = count * sizes[i]
      else
         free = free - sizes[i]
      end
   end
   if free > 1 then expect.fail(self, 'sizes must be positive, and only one dimension can be at -1') end
   self.size, self.numElements = sizes, count
   return self
end

reshaping.knowsBatches(View)

reshaping.define(View, function(self, input)
   local sizes, samples, isFree = self.size:totable(), 1, false
   local batchRank = input:dim() - (self.numInputDims or input:dim())
   for dim = 1, batchRank do
      samples = samples * input:size(dim)
   end
   local copies = input:nElement() / samples / self.numElements
   if copies % 1 ~= 0 then
      expect.fail(
         self,
         'input view (%s) and desired view (%s) do not match',
         expect.shape(input),
         table.concat(sizes, 'x')
      )
   end
   for _, size in ipairs(sizes) do
      isFree = isFree or size == -1
   end
   if not isFree then samples = samples * copies end
   if samples == 1 and batchRank <= 0 then return unpack(sizes) end
   return samples, unpack(sizes)
end)

function View:__tostring__() return string.format('%s(%s)', torch.type(self), table.concat(self.size:totable(), ', ')) end
