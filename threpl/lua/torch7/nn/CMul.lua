-- nn.CMul(size...)
-- Multiplies by a learned tensor, stretched along its dimensions of size 1, or over a batch.

local broadcast = require 'nn.support.broadcast'
local buffers = require 'nn.support.buffers'
local parameters = require 'nn.support.parameters'

local CMul, parent = torch.class('nn.CMul', 'nn.Module')

function CMul:__init(...)
   parent.__init(self)
   self.size = buffers.sizes(self, ...)
   parameters.create(self, 'weight', self.size)
   self:reset()
end

function CMul:reset(stdv) return parameters.draw(self, stdv, self.weight:nElement()) end

broadcast.defineProduct(CMul)
