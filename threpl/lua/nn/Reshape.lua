-- nn.Reshape(size..., [batchMode])
-- Shows its input, or each sample of a batch, at other sizes. Without batchMode, the input counts as a batch
-- if it has more elements than the sizes, or if its first dimension has size 1.

local torch = require 'torch'
local buffers = require 'nn.buffers'
local expect = require 'nn.expect'
local reshaping = require 'nn.reshaping'

local Reshape, parent = torch.class('nn.Reshape', 'nn.Module')

function Reshape:__init(...)
   parent.__init(self)
   local arguments = {...}
   if type(arguments[#arguments]) == 'boolean' then self.batchMode = table.remove(arguments) end
   self.size, self.nelement = buffers.sizes(self, unpack(arguments)), 1
   self.batchsize = torch.LongStorage {0, unpack(self.size:totable())}
   for i = 1, #self.size do self.nelement = self.nelement * self.size[i] end
end

reshaping.define(Reshape, function(self, input)
   local count, isBatch = input:nElement(), self.batchMode
   if isBatch == nil then isBatch = count ~= self.nelement or input:size(1) == 1 end
   local copies = count / (isBatch and input:size(1) or 1) / self.nelement
   if copies ~= 1 and not (copies < 0 and copies % 1 == 0) then -- negative if a size is -1
      expect.fail(self, 'size mismatch: an input of %s cannot become %s%s', expect.shape(input),
         isBatch and input:size(1) .. 'x' or '', table.concat(self.size:totable(), 'x'))
   end
   if not isBatch then return self.size end
   self.batchsize[1] = input:size(1)
   return self.batchsize
end)

function Reshape:__tostring__()
   return string.format('%s(%s)', torch.type(self), table.concat(self.size:totable(), 'x'))
end
