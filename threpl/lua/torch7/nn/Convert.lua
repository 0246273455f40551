-- nn.Convert([inputShape], [outputShape])
-- Converts its input to the layer's tensor type, and from one layout to another. A layout has a letter for each
-- dimension, as in 'bchw': b is the batch. The output's is a reordering, 'bf' to flatten each sample, 'bt' or 'b'.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'

local Convert, parent = torch.class('nn.Convert', 'nn.Container')

local function withBatch(shape) return shape:find('b') and shape or 'b' .. shape end

local function sortedLetters(shape)
   local codes = { shape:byte(1, -1) }
   table.sort(codes)
   return string.char(unpack(codes))
end

function Convert:__init(inputShape, outputShape)
   parent.__init(self)
   if outputShape and not inputShape then expect.fail(self, 'an outputShape needs an inputShape') end
   local from, to = withBatch(inputShape or 'b*'), withBatch(outputShape or inputShape or 'b*')
   self.inputShape, self.inputBatchDim, self.nInputDim = from, from:find('b'), from == 'b*' and -1 or #from
   self.outputShape, self.outputBatchDim, self.nOutputDim = to, to:find('b'), to == 'b*' and -1 or #to
   self.transposition = sortedLetters(from) == sortedLetters(to)
   local isKnown = to == 'bf' and from ~= 'bt' and from ~= 'b*'
      or to == 'bt' and from == 'b'
      or to == 'b' and #from == 2 and from:find('[tf]')
   if not (self.transposition or isKnown) then expect.fail(self, 'cannot convert shape %s to %s', from, to) end
end

--- A view of `x` in the output's order, and the output's sizes.
local function arranged(self, x)
   local from, to = self.inputShape, self.outputShape
   if from == 'b*' then return x, x:size() end
   local isSample = x:dim() == #from - 1
   if isSample then x = nn.utils.addSingletonDimension(x, self.inputBatchDim) end
   if x:dim() ~= #from then expect.fail(self, 'an input of %s does not have the shape %s', expect.shape(x), from) end
   local sizes
   if self.transposition then
      local order = {}
      for i = 1, #to do
         order[i] = from:find(to:sub(i, i), 1, true)
      end
      x = x:permute(unpack(order))
      sizes = x:size():totable()
   else
      x = x:transpose(1, self.inputBatchDim)
      if to == 'b' and from:find('f') and x:size(2) > 1 then expect.fail(self, 'cannot drop %d features', x:size(2)) end
      if to == 'b' then x = x:select(2, 1) end
      sizes = { x:size(1), to ~= 'b' and x:nElement() / x:size(1) or nil }
   end
   if isSample and #sizes > 1 then table.remove(sizes, self.outputBatchDim) end
   return x, torch.LongStorage(sizes)
end

function Convert:updateOutput(input)
   local view, sizes = arranged(self, buffers.apart(expect.tensor(self, input), self.output))
   return self.output:resize(sizes):copy(view)
end

function Convert:updateGradInput(input, gradOutput)
   if not self.gradInput then return end
   local gradient = buffers.apart(expect.tensor(self, gradOutput, 'gradOutput'), self.gradInput)
   arranged(self, self.gradInput:resize(expect.tensor(self, input):size()):zero()):copy(gradient)
   return self.gradInput
end

-- In Torch7's files, the output may be a view of the last input.
function Convert:read(file)
   parent.read(self, file)
   nn.utils.release(self, 'output', 'gradInput')
end
