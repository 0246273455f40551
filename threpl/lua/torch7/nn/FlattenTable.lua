-- nn.FlattenTable()
-- The tensors of a nested table, as a flat one in depth-first order.

local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local FlattenTable, parent = torch.class('nn.FlattenTable', 'nn.Module')

function FlattenTable:__init()
   parent.__init(self)
   self.output, self.gradInput, self.input_map = {}, {}, {}
end

--- The nesting of `value`, with `leaf(entry)` in the place of each entry that is not a table.
local function mapLeaves(value, leaf)
   if torch.type(value) ~= 'table' then return leaf(value) end
   local mapped = {}
   for i, entry in ipairs(value) do
      mapped[i] = mapLeaves(entry, leaf)
   end
   return mapped
end

--- Whether `flat` still holds the entries of `value`, at the places that `map` gives.
local function isCurrent(flat, value, map)
   if torch.type(value) ~= 'table' then return rawequal(flat[map], value) end
   if type(map) ~= 'table' or #map ~= #value then return false end
   for i, entry in ipairs(value) do
      if not isCurrent(flat, entry, map[i]) then return false end
   end
   return true
end

function FlattenTable:updateOutput(input)
   if torch.type(input) ~= 'table' then
      expect.fail(self, 'input must be a table, but is %s', expect.describe(input))
   end
   if isCurrent(self.output, input, self.input_map) then return self.output end
   local flat = {}
   self.output, self.input_map =
      flat, mapLeaves(input, function(entry)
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
