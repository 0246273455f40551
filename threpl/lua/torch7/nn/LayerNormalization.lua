-- nn.LayerNormalization(size, [bias = 0], [eps = 1e-10], [affine = true])
-- Gives a vector, or each row of a matrix, a mean of 0 and a deviation of 1. If `affine`, a learned gain and bias
-- follow.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local LayerNormalization, parent = torch.class('nn.LayerNormalization', 'nn.Sequential')

function LayerNormalization:__init(size, bias, eps, affine)
   parent.__init(self)
   size = expect.size(self, size, 'the size')
   local mean = nn.Sequential():add(nn.Mean(1, 1)):add(nn.Replicate(size, 1, 1))
   self:add(nn.ConcatTable():add(nn.Identity()):add(mean)):add(nn.CSubTable())
   -- A centred vector of length sqrt(size) has a deviation of 1.
   self:add(nn.Normalize(2, eps or 1e-10)):add(nn.MulConstant(math.sqrt(size)))
   if affine == false then return end
   local gain, shift = nn.CMul(size), nn.Add(size)
   gain.weight:fill(1)
   shift.bias:fill(expect.number(self, bias or 0, 'the bias'))
   self:add(gain):add(shift)
end
