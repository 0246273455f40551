-- nn.tables: connection tables for nn.SpatialConvolutionMap. Each row is an input plane and an output plane.

local nn = require 'nn'

local tables = {}
nn.tables = tables

local function checkCounts(name, ...)
   for i = 1, select('#', ...) do
      local count = select(i, ...)
      if type(count) ~= 'number' or count < 1 or count % 1 ~= 0 then
         error(
            string.format('nn.tables.%s: argument %d must be a number of planes, but is %s', name, i, tostring(count))
         )
      end
   end
end

--- A table in which each output has `fanIn` rows, filled from `sources(output)`.
local function connect(outputs, fanIn, sources)
   local rows = torch.Tensor(outputs, fanIn, 2)
   for output = 1, outputs do
      rows[output]:select(2, 1):copy(sources(output))
      rows[output]:select(2, 2):fill(output)
   end
   return rows:resize(outputs * fanIn, 2)
end

--- Connects every input plane to every output plane.
function tables.full(nInput, nOutput)
   checkCounts('full', nInput, nOutput)
   local all = torch.range(1, nInput)
   return connect(nOutput, nInput, function() return all end)
end

--- Connects each of `n` planes to the output plane of the same number.
function tables.oneToOne(n)
   checkCounts('oneToOne', n)
   return connect(n, 1, function(output) return torch.Tensor { output } end)
end

--- Connects each output plane to `fanIn` different input planes, dealt from a shuffled deck.
function tables.random(nInput, nOutput, fanIn)
   checkCounts('random', nInput, nOutput, fanIn)
   if fanIn > nInput then error(string.format('nn.tables.random: cannot choose %d of %d planes', fanIn, nInput)) end
   local deck, dealt = torch.randperm(nInput), 0
   return connect(nOutput, fanIn, function()
      local hand = deck:narrow(1, dealt + 1, fanIn)
      dealt = dealt + fanIn
      -- Torch7 reshuffles at once, even after the last hand.
      if dealt + fanIn > nInput then
         deck, dealt = torch.randperm(nInput), 0
      end
      return hand
   end)
end

return tables
