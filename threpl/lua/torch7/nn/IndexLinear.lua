-- nn.IndexLinear(inputSize, outputSize, [doGradInput], [keysOffset], [weight], [bias], [normalize])
-- A linear map for very many sparse features, which starts at zero and learns only through `updateParameters` or
-- `backwardUpdate`. Its input is `{keys, values}`: two vectors, or two tables of them for a batch. It may also be
-- `{keys, values, sizes}`, with the batch joined. With `normalize`, each feature is divided by its largest value.

local expect = require 'nn.support.expect'
local parameters = require 'nn.support.parameters'
local sparse = require 'nn.support.sparse_linear'

local IndexLinear, parent = torch.class('nn.IndexLinear', 'nn.Module')

-- With `normalize`, each row of the weight opens with these columns.
local LARGEST, INVERSE, RATE, SHIFT = 1, 2, 3, 4

function IndexLinear:__init(inputSize, outputSize, doGradInput, keysOffset, weight, bias, normalize)
   parent.__init(self)
   self.normalize = normalize and SHIFT or 0
   self.weight = weight and expect.tensor(self, weight, 'weight')
      or torch.zeros(
         expect.size(self, inputSize, 'inputSize'),
         expect.size(self, outputSize, 'outputSize') + self.normalize
      )
   self.inputSize, self.outputSize = self.weight:size(1), self.weight:size(2) - self.normalize
   parameters.create(self, 'bias', self.outputSize)
   self.bias = bias and expect.tensor(self, bias, 'bias') or self.bias
   self.doGradInput, self.offset, self.weightDecay = doGradInput or false, (keysOffset or 0) - 1, 0
   -- In the place of a dense gradient: the keys of each backward pass, and a row for each key.
   self.running = { keys = {}, gradWeight = {}, cumSumSizes = {}, counter = 1 }
   -- Torch7 expects these in a layer that it loads.
   self.sizesCache, self.cumSumSizesCache = {}, {}
   for name in ('gradWeight gradWeightBuffer valuesBuffer normalizedValues'):gmatch('%a+') do
      self[name] = torch.Tensor()
   end
end

function IndexLinear:reset(stdv)
   parameters.draw(self, stdv, self.weight:size(2)).bias:mul(1e-6)
   if self.normalize > 0 then self.weight:narrow(2, 1, self.normalize):zero() end
   return self
end

local function vector(self, x, role)
   if expect.tensor(self, x, role):dim() == 1 then return x end
   expect.fail(self, 'the %s must be a vector, but are %s', role, expect.shape(x))
end

--- All the keys and all the values of an input, and how many belong to each sample.
local function joined(self, input)
   local keys, values, sizes = expect.list(self, input)[1], expect.entry(self, input, 2), input[3]
   if type(keys) ~= 'table' then
      sizes = torch.isTensor(sizes) and vector(self, sizes, 'sizes'):totable() or { sizes }
      return vector(self, keys, 'keys'), vector(self, values, 'values'), sizes[1] and sizes or { keys:size(1) }
   end
   sizes = {}
   for sample = 1, #expect.list(self, values, #expect.list(self, keys), 'values') do
      sizes[sample] = vector(self, keys[sample], 'keys'):size(1)
      if vector(self, values[sample], 'values'):size(1) ~= sizes[sample] then
         expect.fail(self, 'size mismatch between the keys and the values of sample %d', sample)
      end
   end
   return torch.cat(keys, 1), torch.cat(values, 1), sizes
end

local function featuresOf(self, keys)
   return expect.indices(self, keys:long() + (self.offset + 1), self.weight:size(1), self.offset + 1)
end

local function entriesOf(self, input)
   local keys, values, sizes = joined(self, input)
   local samples = sparse.samples(sizes)
   if keys:size(1) ~= expect.like(self, values, self.weight):size(1) or keys:size(1) ~= samples:nElement() then
      expect.fail(
         self,
         'size mismatch: there are %d keys and %d values, and the sizes add up to %d',
         keys:size(1),
         values:size(1),
         samples:nElement()
      )
   end
   return { samples = samples, features = featuresOf(self, keys), values = values, keys = keys }, #sizes
end

local function isSample(input) return torch.isTensor(input[1]) and input[3] == nil end

local function coefficients(self) return self.weight:narrow(2, self.normalize + 1, self.weight:size(2) - self.normalize) end

--- One entry at a time, since in training each may raise the largest value that the next one sees.
local function normalised(self, entries)
   local result = self.normalizedValues:resizeAs(entries.values)
   for i = 1, result:size(1) do
      local row, value = self.weight[entries.features[i]], entries.values[i]
      local size = math.abs(value)
      if self.train then
         if size > row[LARGEST] then
            row[LARGEST], row[INVERSE] = size, 1 / size
         end
         row[RATE] = 1
      end
      result[i] = (size > row[LARGEST] and value / size or value * row[INVERSE]) + row[SHIFT]
   end
   return result
end

function IndexLinear:updateOutput(input)
   local entries, count = entriesOf(self, input)
   if self.normalize > 0 then entries.values = normalised(self, entries) end
   sparse.multiply(self.output, count, entries, coefficients(self), self.bias)
   return isSample(input) and self.output:resize(self.bias:nElement()) or self.output
end

--- With `doGradInput`, each sample's gradient lists every key, in the form that the input had.
function IndexLinear:updateGradInput(input, gradOutput)
   self.gradInput = {}
   if not self.doGradInput then return self.gradInput end
   if self.normalize > 0 then expect.fail(self, 'doGradInput cannot be combined with normalize') end
   local count = #select(3, joined(self, input))
   local values = sparse.gradient(self, gradOutput, count) * self.weight:t()
   local keys = torch.LongTensor():range(1, values:size(2)):repeatTensor(count, 1)
   for i, matrix in ipairs { keys, values } do
      self.gradInput[i] = isSample(input) and matrix[1] or input[3] and matrix or {}
      for sample = 1, type(input[1]) == 'table' and count or 0 do
         self.gradInput[i][sample] = matrix[sample]
      end
   end
   return self.gradInput
end

--- The keys, a row of gradients for each, and the bias's gradient. With `normalize`, the row opens with the gradOutput.
local function gradients(self, input, gradOutput, scale)
   local entries, count = entriesOf(self, input)
   local gradient = sparse.gradient(self, gradOutput, count) * scale
   local rows = gradient:index(1, entries.samples)
   if self.normalize == 0 then return entries.keys, sparse.weigh(rows, entries), gradient:sum(1) end
   if self.normalizedValues:nElement() ~= rows:size(1) then expect.fail(self, 'call forward on this input first') end
   return entries.keys, rows:cat(sparse.weigh(rows:clone(), { values = self.normalizedValues }), 2), gradient:sum(1)
end

local function descend(self, keys, rows, learningRate)
   local features, weight, decay = featuresOf(self, keys), coefficients(self), self.weightDecay or 0
   if self.normalize == 0 and decay == 0 then return weight:indexAdd(1, features, rows * -learningRate) end
   local width = weight:size(2)
   for i = 1, features:size(1) do
      local row, own, rate = self.weight[features[i]], weight[features[i]], 1
      if self.normalize > 0 then
         rate = row[RATE]
         row[SHIFT] = row[SHIFT] - learningRate * rate * own:dot(rows[i]:narrow(1, 1, width))
      end
      own:mul(1 - decay * rate):add(-learningRate * rate, rows[i]:narrow(1, rows:size(2) - width + 1, width))
   end
end

function IndexLinear:accGradParameters(input, gradOutput, scale)
   local running, keys, rows, gradBias = self.running, gradients(self, input, gradOutput, scale or 1)
   running.keys[running.counter], running.gradWeight[running.counter] = keys:long():clone(), rows
   running.counter = running.counter + 1
   self.gradBias:add(gradBias)
end

function IndexLinear:accUpdateGradParameters(input, gradOutput, learningRate)
   local keys, rows, gradBias = gradients(self, input, gradOutput, 1)
   descend(self, keys, rows, learningRate or 1)
   self.bias:add(-(learningRate or 1), gradBias)
end

function IndexLinear:updateParameters(learningRate)
   local running = self.running
   expect.number(self, learningRate, 'the learning rate')
   for pass = 1, running.counter - 1 do
      descend(self, running.keys[pass], running.gradWeight[pass], learningRate)
   end
   self.bias:add(-learningRate, self.gradBias)
end

function IndexLinear:zeroGradParameters()
   self.running.keys, self.running.gradWeight, self.running.counter = {}, {}, 1
   self.gradBias:zero()
end

--- The weight's gradient is the table `running`, so `getParameters` cannot be used.
function IndexLinear:parameters() return { self.weight, self.bias }, { self.running, self.gradBias } end

--- Also drops the gradients, since they are lists of past inputs.
function IndexLinear:clearState()
   self:zeroGradParameters()
   self.normalizedValues:set()
   return parent.clearState(self)
end

-- Torch7 cannot run a layer whose keys were converted, and large keys do not survive single precision.
function IndexLinear:type(typeName, cache)
   local keys = self.running.keys
   self.running.keys = nil
   local ok, result = pcall(parent.type, self, typeName, cache)
   self.running.keys = keys
   return ok and result or error(result, 0)
end
