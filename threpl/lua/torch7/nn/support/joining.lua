-- Laying tensors end to end along a dimension, and finding them there again.

local expect = require 'nn.support.expect'

local joining = {}

--- The part of `whole` that holds each piece. With `isCentred`, a piece that is smaller in another
--- dimension lies in its middle.
function joining.windows(whole, pieces, dim, isCentred)
   local windows, start = {}, 1
   for i, piece in ipairs(pieces) do
      local window = whole:narrow(dim, start, piece:size(dim))
      for other = 1, isCentred and whole:dim() or 0 do
         local length = piece:size(other)
         window = window:narrow(other, math.floor((window:size(other) - length) / 2) + 1, length)
      end
      windows[i], start = window, start + piece:size(dim)
   end
   return windows
end

local function joinedSizes(layer, pieces, dim, isCentred)
   local first = pieces[1]
   local sizes, across = first:size(), first:nElement() / first:size(dim)
   for i = 2, #pieces do
      local piece = expect.tensor(layer, pieces[i], 'piece to join')
      local fits = piece:dim() >= dim and piece:nElement() == across * piece:size(dim)
      if isCentred then fits = piece:dim() == #sizes end
      if not fits then
         expect.fail(
            layer,
            'size mismatch: cannot join %s (number 1) and %s (number %d) along dimension %d',
            expect.shape(first),
            expect.shape(piece),
            i,
            dim
         )
      end
      sizes[dim] = sizes[dim] + piece:size(dim)
      for other = 1, isCentred and #sizes or 0 do
         sizes[other] = math.max(sizes[other], piece:size(other))
      end
   end
   return sizes
end

--- Copies the pieces into `layer.output`.
function joining.join(layer, pieces, dim, isCentred)
   dim = expect.dimension(layer, expect.tensor(layer, pieces[1], 'piece to join'), dim)
   local output = layer.output:resize(joinedSizes(layer, pieces, dim, isCentred))
   if isCentred then output:zero() end
   for i, window in ipairs(joining.windows(output, pieces, dim, isCentred)) do
      window:copy(pieces[i])
   end
   return output
end

--- The rule for `branches.define` of a container that joins its modules' outputs along `self[field]`.
function joining.rule(field, isCentred)
   return {
      join = function(self, outputs) joining.join(self, outputs, self[field], isCentred) end,
      divide = function(self, gradOutput, count)
         local outputs = {}
         for i = 1, count do
            outputs[i] = self.modules[i].output
         end
         local dim = expect.dimension(self, expect.gradient(self, gradOutput), self[field])
         return joining.windows(gradOutput, outputs, dim, isCentred)
      end,
   }
end

return joining
