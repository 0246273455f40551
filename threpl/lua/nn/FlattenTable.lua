-- nn.FlattenTable()
-- The tensors of a nested table, as a flat one in depth-first order.

local torch = require 'torch'
local buffers = require 'nn.buffers'
local expect = require 'nn.expect'

local FlattenTable, parent = torch.class('nn.FlattenTable', 'nn.Module')

function FlattenTable:__init()
   parent.__init(self)
   self.output, self.gradInput, self.input_map = {}, {}, {}
end

--- The nesting of `value`, with `leaf(entry)` in the place of each entry that is not a table.
local function mapLeaves(value, leaf)
   if torch.type(value) ~= 'table' then return leaf(value) end
   local mapped = {}
   for i, entry in ipairs(value) do mapped[i] = mapLeaves(entry, leaf) end
   return mapped
end

function FlattenTable:updateOutput(input)
   if torch.type(input) ~= 'table' then expect.list(self, input) end
   local flat = {}
   self.output, self.input_map = flat, mapLeaves(input, function(entry)
      flat[#flat + 1] = entry
      return #flat
   end)
   return flat
end

function FlattenTable:updateGradInput(_, gradOutput)
   self.gradInput = mapLeaves(self.input_map, function(i) return expect.entry(self, gradOutput, i, 'gradOutput') end)
   return self.gradInput
end

buffers.borrowed(FlattenTable)
