-- The `indices` of temporal, volumetric and adaptive max poolings, as files hold them.
--
-- A running layer has cells of the plane, counted from 1. Torch7 has positions within each window, in a layout of each
-- class's own, and so do files. A loaded layer is marked with `_hasSavedIndices` until it has cells again.

local saved = {}

local BYTE = 256

--- A vector as a tensor of the sizes of `like`, in which it runs along `dim`.
local function along(vector, like, dim)
   local sizes = like:size():fill(1)
   sizes[dim] = like:size(dim)
   return vector:double():view(sizes):expand(like:size())
end

--- Where the windows start along a dimension of `indices`, counted from 0.
local function slidingStarts(layer, letter, indices, dim)
   local counts = torch.DoubleTensor():range(0, indices:size(dim) - 1)
   return along(counts:mul(layer['d' .. letter]):add(-(layer['pad' .. letter] or 0)), indices, dim)
end

--- The coordinates of cells in a plane of these sizes, counted from 0. A window with no maximum gets the first cell's.
local function coordinates(cells, ...)
   local rest, sizes, found = (cells:double() - 1):cmax(0), { ... }, {}
   for axis = #sizes, 1, -1 do
      found[axis] = torch.remainder(rest, sizes[axis])
      rest:csub(found[axis]):div(sizes[axis])
   end
   return found
end

--- The frame within the window, counted from 0, or -1 for none.
local function temporal(layer, cells)
   return (cells:double() - 1):csub(slidingStarts(layer, 'W', cells, cells:dim() - 1)):cmax(-1)
end

local VOLUME = { 'T', 'H', 'W' }

local function dilation(layer, letter) return layer['dilation' .. letter] or 1 end

--- The three taps, counted from 0, as the lowest bytes of one number.
local function volumetric(layer, cells)
   local packed = torch.DoubleTensor(cells:size()):zero()
   for axis, coordinate in ipairs(coordinates(cells, layer.itime, layer.iheight, layer.iwidth)) do
      local letter = VOLUME[axis]
      coordinate:csub(slidingStarts(layer, letter, cells, cells:dim() - 3 + axis))
      packed:add(BYTE ^ (axis - 1), coordinate:div(dilation(layer, letter)):ceil():cmax(0))
   end
   return packed
end

--- The rows within the windows and then the columns, counted from 1, along a new first dimension.
local function adaptive(layer, cells)
   local sizes, both = { layer.iheight, layer.iwidth }, torch.DoubleTensor(2, unpack(cells:size():totable()))
   for axis, coordinate in ipairs(coordinates(cells, unpack(sizes))) do
      local dim = cells:dim() - 2 + axis
      local count = cells:size(dim)
      local starts = torch.FloatTensor():range(0, count - 1):div(count):mul(sizes[axis]):floor() -- in single precision
      both[axis]:csub(coordinate, along(starts, cells, dim)):cmax(0):add(1)
   end
   return both
end

local LAYOUTS = { temporal = temporal, volumetric = volumetric, adaptive = adaptive }

local function hasIndices(layer) return torch.isTensor(layer.indices) and layer.indices:nElement() > 0 end

--- Makes a pooling class save its indices in one of the layouts above. Call it once the class has its passes.
function saved.define(class, layout)
   local forward, backward = class.updateOutput, class.updateGradInput

   function class:_beforeWrite(fields)
      if hasIndices(self) and not self._hasSavedIndices then
         fields.indices = LAYOUTS[layout](self, self.indices):long()
      end
      fields._hasSavedIndices = nil
   end

   function class:_afterRead() self._hasSavedIndices = hasIndices(self) or nil end

   function class:updateOutput(input)
      local output = forward(self, input)
      self._hasSavedIndices = nil
      return output
   end

   function class:updateGradInput(input, gradOutput)
      if self._hasSavedIndices then -- the input says where the maxima are, whatever the layout
         local output = self.output
         self.output = output.new()
         class.updateOutput(self, input)
         self.output = output
      end
      return backward(self, input, gradOutput)
   end
end

--- Gives a loaded volumetric pooling its cells again, for an unpooling, which does not have its input.
function saved.restoreVolumetric(layer)
   if not (layer._hasSavedIndices and hasIndices(layer)) then return end
   local packed = torch.bitand(layer.indices:long(), BYTE ^ 3 - 1):double() -- Torch7 never sets the highest bytes
   local taps, sizes = coordinates(packed + 1, BYTE, BYTE, BYTE), { layer.itime, layer.iheight, layer.iwidth }
   local cells = torch.DoubleTensor(packed:size()):zero()
   for axis, letter in ipairs(VOLUME) do
      local tap = taps[4 - axis]
      if tap:max() >= layer['k' .. letter] then return end -- they are no positions in a window, so they are cells
      cells:mul(sizes[axis]):add(dilation(layer, letter), tap)
      cells:add(slidingStarts(layer, letter, cells, cells:dim() - 3 + axis))
   end
   layer.indices, layer._hasSavedIndices = cells:add(1):long(), nil
end

return saved
