-- Stand-ins for layers of the rnn and dpnn rocks, with the fields that those save.
-- Each has only a forward pass, which `step` or `run` spells out, and takes its gradient from small changes.

local chain, tablex = _G.chain, _G.tablex

local function map(f, value)
   if torch.isTensor(value) then return f(value) end
   return tablex.imap(function(entry) return map(f, entry) end, value)
end

local function flat(value)
   local all = {}
   map(function(x) all[#all + 1] = x:double():clone():view(-1) end, value)
   return torch.cat(all)
end

local function copy(value)
   return map(function(x) return x:clone() end, value)
end

--- Zeros are left as they are, since they mark padding.
local function slopes(measure, input)
   return map(function(x)
      local result, cells = torch.zeros(x:size()), x:view(-1)
      for i = 1, torch.type(x) == 'torch.DoubleTensor' and cells:size(1) or 0 do
         local value = cells[i]
         cells[i] = value * (1 + 1e-6)
         local above = measure()
         cells[i] = value * (1 - 1e-6)
         result:view(-1)[i] = value == 0 and 0 or (above - measure()) / (2e-6 * value)
         cells[i] = value
      end
      return result
   end, input)
end

local function forget(net)
   for _, layer in ipairs(net:listModules()) do
      layer.state = nil
   end
end

local function define(name, init, run)
   local isCriterion = name:find('Criterion')
   local class, parent = torch.class('nn.' .. name, isCriterion and 'nn.Criterion' or 'nn.Container')
   function class:__init(...)
      parent.__init(self)
      init(self, ...)
   end
   class.updateOutput, class.share = run, nn.Module.share
   function class:backward(input, other)
      if isCriterion then
         return slopes(function() return self:forward(input, other) end, input)
      end
      return slopes(function()
         forget(self)
         return flat(self:forward(input)):dot(flat(other))
      end, input)
   end
end

local function holding(self, module, nInputDim)
   self.modules, self.nInputDim = { module }, nInputDim
end
local function first(self, input) return self.modules[1]:forward(input) end
local function nothing() end

local function reversed(list)
   return tablex.imap(function(i) return list[#list + 1 - i] end, tablex.range(1, #list))
end

local function stepsOf(input) return torch.isTensor(input) and copy(nn.SplitTable(1):forward(input)) or input end

local function stacked(steps) return nn.JoinTable(1):forward(nn.MapTable(nn.Unsqueeze(1)):forward(steps)) end

local function masked(input, output)
   local x = torch.isTensor(input) and input or input[1]
   return map(function(y) return torch.cmul(y, x:norm(2, x:dim()):ne(0):double():expandAs(y)) end, output)
end

define(
   'LinearNoBias',
   function(self, inputs, outputs) self.weight = torch.randn(outputs, inputs) end,
   function(self, x) return x:dim() == 1 and self.weight * x or x * self.weight:t() end
)
define(
   'LookupTableMaskZero',
   function(self, count, size) self.weight = torch.randn(count + 1, size) end,
   function(self, x)
      local rows = self.weight:clone()
      rows[1]:zero()
      return rows:index(1, x:long():view(-1) + 1):view(x:size(1), x:size(2), -1)
   end
)
define('SAdd', function(self, addend, negate)
   self.addend, self.negate = addend, negate
end, function(self, x) return (x + self.addend) * (self.negate and -1 or 1) end)
define('Clip', function(self, low, high)
   self.minval, self.maxval = low, high
end, function(self, x) return torch.clamp(x, self.minval, self.maxval) end)
torch.getmetatable('nn.Clip').backward = function(_, _, gradOutput) return gradOutput end
define('CopyGrad', nothing, function(_, x) return x end)
define('ReverseTable', nothing, function(_, list) return reversed(list) end)
define(
   'SeqReverseSequence',
   function(self, dim) self.dim = dim end,
   function(self, x) return x:index(self.dim, torch.range(x:size(self.dim), 1, -1):long()) end
)

for _, name in ipairs { 'Serial', 'FireModule', 'Recursor', 'BiSequencer', 'SeqBRNN' } do
   define(name, holding, first)
end
for _, name in ipairs { 'MaskZero', 'TrimZero' } do
   define(name, holding, function(self, input) return masked(input, first(self, input)) end)
end

local function sequence(self, input)
   forget(self)
   local outputs = tablex.imap(function(x) return copy(first(self, x)) end, stepsOf(input))
   return torch.isTensor(input) and stacked(outputs) or outputs
end

define('Sequencer', holding, sequence)
define('Repeater', function(self, module, rho)
   self.modules, self.rho = { module }, rho
end, function(self, x) return sequence(self, tablex.new(self.rho, x)) end)
define('BiSequencerLM', function(self, ...) self.modules = { ... } end, function(self, steps)
   local before = self.modules[1]:forward { unpack(steps, 1, #steps - 1) }
   local after = self.modules[2]:forward { unpack(steps, 2) }
   table.insert(before, 1, before[1] * 0)
   table.insert(after, after[1] * 0)
   return self.modules[3]:forward { before, after }
end)

local function zeroState(x, size) return x:dim() == 1 and torch.zeros(size) or torch.zeros(x:size(1), size) end

local function stepping(self, module, size)
   self.modules, self.recurrentModule, self.outputSize = { module }, module, size
end

for _, name in ipairs { 'Recurrence', 'GRU', 'MuFuRu' } do
   define(name, stepping, function(self, x)
      self.state = first(self, { x, self.state or zeroState(x, self.outputSize) }):clone()
      return self.state
   end)
end

define('Recurrent', function(self, initial, later)
   self.initialModule, self.recurrentModule = initial, later
end, function(self, x)
   self.state = copy(self.state and self.recurrentModule:forward { x, self.state } or self.initialModule:forward(x))
   return self.state
end)

--- `wrapper` stands for a call of `maskZero` or `trimZero`, and `p` for the rock's dropout.
define('FastLSTM', function(self, inputs, size, wrapper, p)
   self.inputSize, self.i2g, self.o2g = inputs, nn.Linear(inputs, 4 * size), nn.Linear(size, 4 * size, false)
   local x, h, c = nn.Identity()(), nn.Identity()(), nn.Identity()()
   local sums = nn.CAddTable() { self.i2g(p and nn.Dropout(p)(x) or x), self.o2g(h) }
   local function gate(i) return (i == 2 and nn.Tanh or nn.Sigmoid)()(nn.Narrow(-1, (i - 1) * size + 1, size)(sums)) end
   local cell = nn.CAddTable() { nn.CMulTable() { gate(1), gate(2) }, nn.CMulTable() { gate(3), c } }
   local step = nn.gModule({ x, h, c }, { nn.CMulTable() { gate(4), nn.Tanh()(cell) }, cell })
   stepping(self, wrapper and wrapper(step, 1) or step, size)
end, function(self, x)
   self.state = copy(first(self, { x, unpack(self.state or tablex.new(2, zeroState(x, self.outputSize))) }))
   return self.state[1]
end)

--- `step(self, affine, h, c)` gives the next h and c, and `affine(h, i)` the sums of gate i.
local function whole(name, gates, step)
   define(name, function(self, inputs, hidden, outputs, settings)
      self.inputsize, self.outputsize, self.inputSize, self.outputSize = inputs, outputs, inputs, outputs
      self.weight, self.bias = torch.randn(inputs + outputs, gates * hidden), torch.randn(1, gates * hidden)
      self.weightO = name == 'SeqLSTMP' and torch.randn(hidden, outputs) or nil
      tablex.update(self, settings or {})
   end, function(self, input)
      local steps, outputs = stepsOf(self.batchfirst and input:transpose(1, 2) or input), {}
      local h, c = zeroState(steps[1], self.outputsize), zeroState(steps[1], self.bias:size(2) / gates)
      for time, x in ipairs(steps) do
         local function affine(state, i)
            local products = x:cat(state, 2) * self.weight
            return products:add(self.bias:expandAs(products)):chunk(gates, 2)[i]
         end
         h, c = step(self, affine, h, c)
         if self.maskzero then
            h, c = unpack(masked(x, { h, c }))
         end
         outputs[time] = h
      end
      return self.batchfirst and stacked(outputs):transpose(1, 2) or stacked(outputs)
   end)
end

local function lstm(self, affine, h, c)
   c = affine(h, 1):sigmoid():cmul(affine(h, 4):tanh()) + affine(h, 2):sigmoid():cmul(c)
   h = affine(h, 3):sigmoid():cmul(torch.tanh(c))
   return self.weightO and h * self.weightO or h, c
end

whole('SeqLSTM', 4, lstm)
whole('SeqLSTMP', 4, lstm)
whole('SeqGRU', 3, function(_, affine, h, c)
   local candidate = affine(affine(h, 1):sigmoid():cmul(h), 3):tanh()
   return candidate + affine(h, 2):sigmoid():cmul(h - candidate), c
end)

local function judging(self, criterion, sizeAverage)
   self.criterion, self.sizeAverage = criterion, sizeAverage
end

local function overSteps(self, input, targetAt)
   local total, steps = 0, stepsOf(input)
   for i, x in ipairs(steps) do
      total = total + self.criterion:forward(x, targetAt(i))
   end
   return total / (self.sizeAverage and #steps or 1)
end

define('SequencerCriterion', judging, function(self, input, target)
   return overSteps(self, input, function(i) return target[i] end)
end)
define('RepeaterCriterion', judging, function(self, input, target)
   return overSteps(self, input, function() return target end)
end)
define('MaskZeroCriterion', judging, function(self, input, target)
   local kept = input:norm(2, 2):ne(0):nonzero():select(2, 1)
   return self.criterion:forward(input:index(1, kept), target:index(1, kept))
end)

--- A step from {x, h} to the next h.
function _G.cell(inputs, size)
   return chain(nn.ParallelTable():add(nn.Linear(inputs, size)):add(nn.Linear(size, size)), nn.CAddTable(), nn.Tanh())
end

--- With zeros in the second place along the first dimension.
function _G.padded(x)
   (x:dim() == 3 and x[2][1] or x[2]):zero()
   return x
end
