-- nn.Reshape(size..., [batchMode])
-- Shows its input, or each sample of a batch, at other sizes. Without batchMode, the input counts as a batch
-- if it has more elements than the sizes, or if its first dimension has size 1.

local buffers = require 'nn.support.buffers'
local reshaping = require 'nn.support.reshaping'

local Reshape, parent = torch.class('nn.Reshape', 'nn.Module')

function Reshape:__init(...)
   parent.__init(self)
   local arguments = { ... }
   if type(arguments[#arguments]) == 'boolean' then self.batchMode = table.remove(arguments) end
   self.size, self.nelement = buffers.sizes(self, unpack(arguments)), 1
   self.batchsize = torch.LongStorage { 0, unpack(self.size:totable()) }
   for i = 1, #self.size do
      self.nelement = self.nelement * self.size[i]
   end
end

reshaping.define(Reshape, function(self, input)
   local isBatch = self.batchMode
   if isBatch == nil then isBatch = input:nElement() ~= self.nelement or input:size(1) == 1 end
   if not isBatch then return self.size end
   self.batchsize[1] = input:size(1)
   return self.batchsize
end)

function Reshape:__tostring__() return string.format('%s(%s)', torch.type(self), table.concat(self.size:totable(), 'x')) end
