-- nn.ZipTableOneToMany()
-- Pairs one tensor with each entry of a table: `{v, {a, b}}` gives `{{v, a}, {v, b}}`.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local ZipTableOneToMany, parent = torch.class('nn.ZipTableOneToMany', 'nn.Module')

function ZipTableOneToMany:__init()
   parent.__init(self)
   self.output, self.gradInput, self.gradInputEl = {}, {}, torch.Tensor()
end

function ZipTableOneToMany:updateOutput(input)
   self.output = {}
   for i, entry in ipairs(expect.list(self, expect.list(self, input, 2)[2], nil, 'second input')) do
      self.output[i] = { input[1], entry }
   end
   return self.output
end

function ZipTableOneToMany:updateGradInput(input, gradOutput)
   self.gradInputEl = buffers.zerosLike(self.gradInputEl, expect.tensor(self, expect.list(self, input, 2)[1]))
   self.gradInput = { self.gradInputEl, {} }
   for i, pair in ipairs(expect.list(self, gradOutput, #input[2], 'gradOutput')) do
      self.gradInputEl:add(expect.list(self, pair, 2, "gradOutput's entry " .. i)[1])
      self.gradInput[2][i] = pair[2]
   end
   return self.gradInput
end

buffers.borrowed(ZipTableOneToMany)
