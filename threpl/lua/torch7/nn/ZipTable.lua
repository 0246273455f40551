-- nn.ZipTable()
-- Transposes a table of tables: `{{a1, a2}, {b1, b2}}` gives `{{a1, b1}, {a2, b2}}`.

local expect = require 'nn.support.expect'

local ZipTable, parent = torch.class('nn.ZipTable', 'nn.Module')

function ZipTable:__init()
   parent.__init(self)
   self.output, self.gradInput = {}, {}
end

local function transposed(self, rows, role)
   local columns = {}
   for i, row in ipairs(expect.list(self, rows, nil, role)) do
      for j, cell in ipairs(expect.list(self, row, nil, role .. "'s entry " .. i)) do
         columns[j] = columns[j] or {}
         columns[j][i] = cell
      end
   end
   return columns
end

function ZipTable:updateOutput(input)
   self.output = transposed(self, input, 'input')
   return self.output
end

function ZipTable:updateGradInput(_, gradOutput)
   self.gradInput = transposed(self, gradOutput, 'gradOutput')
   return self.gradInput
end

require('nn.support.buffers').borrowed(ZipTable)
