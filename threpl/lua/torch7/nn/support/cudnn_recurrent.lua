-- cudnn's recurrent layers. nn has nothing to stand for them, so they keep their names, also where no
-- script has required cudnn.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local service = require('threpl.call').service('gpu.recurrent')

local recurrent = {}

local RNN, parent = torch.class('cudnn.RNN', 'nn.Module', recurrent)

local BUFFERS = { 'hiddenOutput', 'cellOutput', 'gradHiddenInput', 'gradCellInput', 'reserve' }

local function directionsOf(self) return self.bidirectional == 'CUDNN_BIDIRECTIONAL' and 2 or 1 end

local function skipsInput(self) return self.inputMode == 'CUDNN_SKIP_INPUT' end

local function layoutOf(self, ...)
   return self.mode, skipsInput(self) and 0 or self.inputSize, self.hiddenSize, self.numLayers, directionsOf(self), ...
end

-- What a device kept of each layer's last forward pass. It is no field, since it cannot be saved.
local records = setmetatable({}, { __mode = 'k' })

function RNN:__init(inputSize, hiddenSize, numLayers, batchFirst, dropout, rememberStates)
   parent.__init(self)
   self.inputSize = expect.size(self, inputSize, 'inputSize')
   self.hiddenSize = expect.size(self, hiddenSize, 'hiddenSize')
   self.numLayers, self.numDirections = expect.size(self, numLayers, 'numLayers'), directionsOf(self)
   self.batchFirst, self.dropout, self.rememberStates = batchFirst or false, dropout or 0, rememberStates or false
   self.mode, self.bidirectional = self.mode or 'CUDNN_RNN_RELU', self.bidirectional or 'CUDNN_UNIDIRECTIONAL'
   self.inputMode, self.datatype, self.seed, self.train = 'CUDNN_LINEAR_INPUT', 'CUDNN_DATA_FLOAT', 1, true
   self.seqLength, self.miniBatch = 1, 1
   for _, name in ipairs { 'weight', 'gradWeight', 'output', 'gradInput', unpack(BUFFERS) } do
      self[name] = (torch.CudaTensor or torch.FloatTensor)()
   end
   self:reset()
end

function RNN:reset(stdv)
   stdv = stdv or self.hiddenSize ^ -0.5
   self.gradWeight:resizeAs(self.weight:resize(service.size(layoutOf(self))):uniform(-stdv, stdv)):zero()
   return self
end

--- Forgets the states, and their gradients.
function RNN:resetStates()
   self.hiddenInput, self.cellInput, self.gradHiddenOutput, self.gradCellOutput = nil, nil, nil, nil
   self.hiddenOutput, self.cellOutput = self.weight.new(), self.weight.new()
end

--- A sequence as the rows of each step in turn, and how many each step has.
local function packed(self, x, counts)
   if counts then return x:contiguous(), torch.LongTensor(counts) end
   x = self.batchFirst and x:transpose(1, 2) or x
   return x:contiguous():view(-1, x:size(3)), torch.LongTensor(x:size(1)):fill(x:size(2))
end

local function unpacked(self, rows, counts, input)
   if not torch.isTensor(input) then return rows end
   local x = rows:view(counts:size(1), counts[1], -1)
   return self.batchFirst and x:transpose(1, 2) or x
end

local function checked(self, input)
   local x, counts = input, nil
   if torch.type(input) == 'table' then
      x, counts = input[1], expect.list(self, input[2], nil, 'batch sizes')
   end
   if skipsInput(self) and self.inputSize ~= self.hiddenSize then
      expect.fail(self, 'CUDNN_SKIP_INPUT needs an inputSize of %d, not %d', self.hiddenSize, self.inputSize)
   end
   if expect.like(self, x, self.weight):dim() ~= (counts and 2 or 3) or x:size(x:dim()) ~= self.inputSize then
      expect.fail(
         self,
         'the input must be %s x %d, but is %s',
         counts and 'rows' or self.batchFirst and 'batch x time' or 'time x batch',
         self.inputSize,
         expect.shape(x, 1)
      )
   end
   x, counts = packed(self, x, counts)
   if counts:sum() ~= x:size(1) or counts:max() > counts[1] or counts:min() < 1 then
      expect.fail(self, 'the batch sizes must not grow, and must add up to the %d rows', x:size(1))
   end
   return x, counts
end

--- A copy of the states in a field, or zeros.
local function states(self, name, counts)
   local result, given = self.weight.new(self.numLayers * directionsOf(self), counts[1], self.hiddenSize), self[name]
   if not given then return result end
   if not (torch.isTensor(given) and given:isSameSizeAs(result)) then
      expect.fail(self, '%s must be %s, but is %s', name, expect.shape(result), expect.shape(given))
   end
   return result:copy(given)
end

function RNN:updateOutput(input)
   local x, counts = checked(self, input)
   if self.rememberStates then
      local goesOn = self.hiddenOutput:dim() == 3 and self.hiddenOutput:size(2) == counts[1]
      self.hiddenInput, self.cellInput = goesOn and self.hiddenOutput or nil, goesOn and self.cellOutput or nil
   end
   local y = buffers.typed(self, 'output', x):resize(x:size(1), directionsOf(self) * self.hiddenSize)
   local p = self.dropout or 0
   local drops = self.train ~= false and p > 0 and self.numLayers > 1
   self._noise = drops and x.new(self.numLayers - 1, y:size(1), y:size(2)):bernoulli(1 - p):div(1 - p) or nil
   self.hiddenOutput, self.cellOutput = states(self, 'hiddenInput', counts), states(self, 'cellInput', counts)
   records[self] = service.forward(
      self.mode,
      skipsInput(self),
      self.weight,
      x,
      counts,
      self._noise,
      y,
      self.hiddenOutput,
      self.cellOutput,
      self.train ~= false
   )
   self.output, self.seqLength, self.miniBatch = unpacked(self, y, counts, input), counts:size(1), counts[1]
   return self.output
end

function RNN:updateGradInput(input, gradOutput)
   local x, counts = checked(self, input)
   local dy = packed(self, expect.gradient(self, gradOutput), not torch.isTensor(input) and input[2])
   local dx = buffers.typed(self, 'gradInput', x):resize(x:size())
   self.gradHiddenInput = states(self, 'gradHiddenOutput', counts)
   self.gradCellInput = states(self, 'gradCellOutput', counts)
   buffers.typed(self, '_gradient', x):resize(self.weight:size())
   service.backward(
      self.mode,
      skipsInput(self),
      self.weight,
      x,
      counts,
      self._noise,
      dy,
      states(self, 'hiddenInput', counts),
      states(self, 'cellInput', counts),
      dx,
      self.gradHiddenInput,
      self.gradCellInput,
      self._gradient,
      records[self]
   )
   self.gradInput = unpacked(self, dx, counts, input)
   return self.gradInput
end

function RNN:accGradParameters(_, _, scale)
   self.gradWeight:add(scale or 1, self._gradient or expect.fail(self, 'call updateGradInput before accGradParameters'))
end

function RNN:clearState()
   self._noise, self._gradient, records[self] = nil, nil, nil
   return nn.utils.clear(self, 'output', 'gradInput', 'reserve', '_input', '_gradOutput')
end

-- For each layer and direction, a list of flat views: the input's gates, and then the state's.
for _, method in ipairs { 'weights', 'biases' } do
   RNN[method] = function(self)
      local views = {}
      for i, places in ipairs(service.places(layoutOf(self, method == 'biases'))) do
         views[i] = {}
         for j, span in ipairs(places) do
            views[i][j] = self.weight[{ span }]
         end
      end
      return views
   end
end

--- Sequences, longest first, as the input `{rows, batch sizes}`.
function RNN.packPaddedSequence(_, input, lengths, batchFirst)
   local steps, counts = {}, {}
   for time = 1, lengths[1] do
      for i, length in ipairs(lengths) do
         if length > (lengths[i - 1] or length) then error('lengths array has to be sorted in decreasing order') end
         counts[time] = length >= time and i or counts[time]
      end
      steps[time] = input:select(batchFirst and 2 or 1, time):narrow(1, 1, counts[time])
   end
   return { torch.cat(steps, 1), counts }
end

--- The reverse: gives the sequences padded with zeros, and their lengths.
function RNN.padPackedSequence(_, sequence, batchFirst)
   local rows, counts = unpack(sequence)
   local padded, lengths, done = rows.new(#counts, counts[1], unpack(rows:size():totable(), 2)):zero(), {}, 0
   for time, count in ipairs(counts) do
      padded[time]:narrow(1, 1, count):copy(rows:narrow(1, done + 1, count))
      done = done + count
      for i = 1, count do
         lengths[i] = time
      end
   end
   return batchFirst and padded:transpose(1, 2) or padded, lengths
end

-- These look after the GPU.
for name in ('setSync clearDesc resetWeightDescriptor resetDropoutDescriptor resetRNNDescriptor'):gmatch('%a+') do
   RNN[name] = function() end
end

for _, kind in ipairs { 'Filter', 'Tensor', 'Dropout', 'RNN' } do
   RNN['create' .. kind .. 'Descriptors'] = function(self)
      expect.fail(
         self,
         "cuDNN's C interface is out of reach, so there are no descriptors: use :weights() and :biases()"
      )
   end
end

for name, mode in pairs { RNNReLU = 'RNN_RELU', RNNTanh = 'RNN_TANH', LSTM = '', GRU = '', BLSTM = '', BGRU = '' } do
   local class = torch.class('cudnn.' .. name, 'cudnn.RNN', recurrent)
   function class:__init(...)
      self.mode = 'CUDNN_' .. (mode ~= '' and mode or name:gsub('^B', ''))
      self.bidirectional = name:find('^B') and 'CUDNN_BIDIRECTIONAL' or nil
      RNN.__init(self, ...)
   end
end

return recurrent
