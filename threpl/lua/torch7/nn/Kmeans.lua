-- nn.Kmeans(k, dim, [scale])
-- Online k-means. Gives the number of the centre nearest to each row, and keeps the squared distances' sum in `loss`.
-- `backward` ignores its gradient: a step of size 1 then moves each centre to the mean of its rows.

local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local planes = require 'nn.support.planes'
local kernels = require('threpl.call').service('kernels.distances')

local Kmeans, parent = torch.class('nn.Kmeans', 'nn.Module')

function Kmeans:__init(k, dim, scale)
   parent.__init(self)
   self.k, self.dim, self.scale = planes.whole(self, k, 'k', 1), planes.whole(self, dim, 'dim', 1), scale
   parameters.create(self, 'weight', self.k, self.dim)
   self.loss, self.clusterSampleCount = 0, torch.zeros(self.k)
   self:reset()
end

function Kmeans:reset(bound) self.weight:uniform(-(bound or 1), bound or 1) end

local function countRows(self, input)
   if expect.rows(self, input, self.dim) == 2 then return input:size(1) end
   expect.fail(self, 'the input must be a matrix, but is %s', expect.shape(input))
end

--- A matrix of the squared distances from each row of the input to each of some centres.
local function squaredDistances(input, centres)
   local result = input.new(input:size(1), centres:size(1))
   kernels.euclidean(result, input, centres:t())
   return result:pow(2)
end

--- Puts the centres on random rows of a matrix.
function Kmeans:initRandom(input)
   local count = countRows(self, input)
   if count < self.k then expect.fail(self, 'needs at least %d samples, but got %d', self.k, count) end
   self.weight:index(input, 1, torch.LongTensor(self.k):random(1, count))
end

--- Puts each centre on a row that is farther from the earlier ones than a share `p` of the rows, by default 0.95.
function Kmeans:initKmeansPlus(input, p)
   p = expect.number(self, p or self.p or 0.95, 'p')
   if p < 0 or p > 1 then expect.fail(self, 'p must be between 0 and 1, but is %s', p) end
   self.p = p
   local count = countRows(self, input)
   local nearest = input.new(count):fill(math.huge)
   self.weight[1]:copy(input[torch.random(count)])
   for centre = 2, self.k do
      local _, farthest = nearest:cmin(squaredDistances(input, self.weight:narrow(1, centre - 1, 1))):sort(true)
      self.weight[centre]:copy(input[farthest[torch.random(math.max(math.ceil((1 - p) * count), 1))]])
   end
end

function Kmeans:updateOutput(input)
   local count = countRows(self, input)
   local distances, centres = squaredDistances(input, self.weight):min(2)
   self.loss = distances:sum()
   return self.output:resize(count):copy(centres)
end

function Kmeans:updateGradInput(input) return self.gradInput:resize(expect.tensor(self, input):size()):zero() end

function Kmeans:accGradParameters(input, _, scale)
   scale = self.scale or scale or 1
   if scale <= 0 then expect.fail(self, 'the scale must be positive, but is %s', scale) end
   if countRows(self, input) ~= self.output:nElement() then expect.fail(self, 'call forward on this input first') end
   local centres = self.output:long()
   local counts = self.clusterSampleCount:zero():indexAdd(1, centres, self.output:clone():fill(1))
   local gaps = self.weight:clone():zero():indexAdd(1, centres, self.weight:index(1, centres):csub(input))
   self.gradWeight:addcdiv(scale, gaps, (counts + 1e-7):view(-1, 1):expandAs(gaps))
end
