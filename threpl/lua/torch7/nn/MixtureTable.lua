-- nn.MixtureTable([dim])
-- For {weights, experts}: the weighted sum of the experts.
-- They are a table of tensors, or a tensor's slices along dim.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local MixtureTable, parent = torch.class('nn.MixtureTable', 'nn.Module')

function MixtureTable:__init(dim)
   parent.__init(self)
   self.dim, self.gradInput = dim, {}
   self.size, self.size2, self.batchSize = torch.LongStorage(), torch.LongStorage(), 0 -- for Torch7, when it loads this
end

--- The experts as a table.
local function listed(self, weights, experts)
   local rank = expect.tensor(self, weights):dim()
   if torch.isTensor(experts) then experts = experts:split(1, expect.dimension(self, experts, self.dim or rank)) end
   local first = expect.tensor(self, expect.list(self, experts)[1])
   if rank > 2 or weights:size(rank) ~= #experts or rank == 2 and weights:size(1) ~= first:size(1) then
      expect.fail(
         self,
         'Should be one gater output per expert: got %s for %d experts of size %s',
         expect.shape(weights),
         #experts,
         expect.shape(first)
      )
   end
   return experts
end

--- One expert's weights, at the size of its output.
local function weightOf(weights, i, expert)
   local sizes = expert:size():fill(1)
   if weights:dim() == 2 then sizes[1] = weights:size(1) end
   return weights:narrow(weights:dim(), i, 1):contiguous():view(sizes):expandAs(expert)
end

function MixtureTable:updateOutput(input)
   local weights, output = expect.list(self, input, 2)[1], self.output
   local experts = listed(self, weights, input[2])
   output:resizeAs(expect.like(self, experts[1], output)):zero()
   for i, expert in ipairs(experts) do
      output:addcmul(expert, weightOf(weights, i, expert))
   end
   if not torch.isTensor(input[2]) or output:dim() == 1 then return output end
   return output:set(output:select(expect.dimension(self, output, self.dim or weights:dim()), 1))
end

function MixtureTable:updateGradInput(input, gradOutput)
   local weights = expect.list(self, input, 2)[1]
   self.gradInput = nn.utils.recursiveResizeAs(self.gradInput, input)
   local ofWeights, ofExperts = self.gradInput[1], listed(self, weights, self.gradInput[2])
   for i, expert in ipairs(listed(self, weights, input[2])) do
      local share = ofWeights:narrow(weights:dim(), i, 1)
      share:copy(torch.cmul(expert, gradOutput):view(share:nElement(), -1):sum(2))
      ofExperts[i]:cmul(weightOf(weights, i, expert), gradOutput)
   end
   return self.gradInput
end
