-- nn.PixelShuffle(upscaleFactor)
-- Interleaves each group of `upscaleFactor^2` planes into one plane that is `upscaleFactor` times as high and wide.

local nn = require 'nn'
local buffers = require 'nn.support.buffers'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local resizing = require 'nn.support.resizing'

local PixelShuffle, parent = torch.class('nn.PixelShuffle', 'nn.Module')

function PixelShuffle:__init(upscaleFactor)
   parent.__init(self)
   self.upscaleFactor = resizing.factor(self, upscaleFactor, 'upscaleFactor')
   self.upscaleFactorSquared = upscaleFactor ^ 2
end

local function outputSizes(layer, input)
   local sizes, factor = planes.input(layer, input, 2), layer.upscaleFactor
   local last = #sizes
   if sizes[last - 2] % factor ^ 2 ~= 0 then
      expect.fail(
         layer,
         'size mismatch: the input is %s, but its planes must come in groups of %d',
         planes.text(sizes),
         factor ^ 2
      )
   end
   sizes[last - 2], sizes[last - 1], sizes[last] =
      sizes[last - 2] / factor ^ 2, sizes[last - 1] * factor, sizes[last] * factor
   return sizes
end

resizing.define(PixelShuffle, outputSizes, function(layer, source, result, backward)
   local factor, last, small, large = layer.upscaleFactor, source:dim(), source, result
   if backward then
      small, large = large, small
   end
   -- Both become `small`'s sizes with fewer planes, followed by `factor x factor`.
   small = small:unfold(last - 2, factor ^ 2, factor ^ 2):unfold(last + 1, factor, factor)
   large = large:unfold(last - 1, factor, factor):unfold(last, factor, factor)
   local from, to = backward and large or small, backward and small or large
   -- One copy would move `factor` elements at a time, which is slow.
   for column = 1, factor do
      to:select(last + 2, column):copy(from:select(last + 2, column))
   end
end)

-- It follows its input's type.
local forward = PixelShuffle.updateOutput
function PixelShuffle:updateOutput(input)
   buffers.typed(self, 'output', expect.tensor(self, input))
   if self.gradInput then buffers.typed(self, 'gradInput', input) end
   return forward(self, input)
end

function PixelShuffle:clearState()
   return parent.clearState(nn.utils.clear(self, '_intermediateShape', '_outShape', '_shuffleIn', '_shuffleOut'))
end
