-- The layers that pad the edges of each plane. `kernels/padding.py` has the arithmetic.

local nn = require 'nn'
local declarations = require 'nn.support.declarations'
local expect = require 'nn.support.expect'
local planes = require 'nn.support.planes'
local kernels = require('threpl.call').service('kernels.padding')

local padding = {}

-- The fields in the order of the arguments, which starts from a tensor's last dimension.
padding.spatial = { 'pad_l', 'pad_r', 'pad_t', 'pad_b' }
padding.volumetric = { 'pleft', 'pright', 'ptop', 'pbottom', 'pfront', 'pback' }

local function margin(layer, name) return planes.whole(layer, layer[name], name, -2 ^ 31) end

--- The output's sizes, and the margins as the kernels take them.
local function measure(layer, input, fields, mode)
   local rank = #fields / 2
   local inputSizes = (mode == 'zero' and planes.ranked or planes.input)(layer, input, rank)
   local sizes, margins = { unpack(inputSizes) }, {}
   for i = 1, rank do
      local dim, pair = #sizes - rank + i, rank - i + 1
      local before, after = margin(layer, fields[2 * pair - 1]), margin(layer, fields[2 * pair])
      if mode == 'reflection' and math.max(before, after) >= sizes[dim] then
         expect.fail(
            layer,
            'the input is too small: %s has nothing to reflect %d cells away in dimension %d',
            planes.text(inputSizes),
            math.max(before, after),
            dim
         )
      end
      margins[2 * i - 1], margins[2 * i], sizes[dim] = before, after, sizes[dim] + before + after
   end
   if math.min(unpack(sizes)) < 1 then
      expect.fail(
         layer,
         'the input is too small: %s would be cropped to %s',
         planes.text(inputSizes),
         planes.text(sizes)
      )
   end
   return sizes, margins
end

--- `mode` is 'zero', 'reflection' or 'replication'. Zero padding converts what has another type.
function padding.define(class, fields, mode)
   function class:__init(...)
      nn.Module.__init(self)
      for i, name in ipairs(fields) do
         self[name] = select(i, ...) or self[fields[1]]
      end
   end

   declarations.declare(class, { settings = table.concat(fields, ' '), thnn = mode ~= 'zero' })

   function class:updateOutput(input)
      local sizes, margins = measure(self, input, fields, mode)
      local source, result = planes.prepare(input:typeAs(self.output), self.output, sizes)
      kernels.forward(source, result, mode, unpack(margins))
      return result
   end

   function class:updateGradInput(input, gradOutput)
      if not self.gradInput then return end
      local sizes, margins = measure(self, input, fields, mode)
      planes.sized(self, gradOutput, sizes, 'gradOutput')
      local source, result = planes.prepare(gradOutput:typeAs(self.gradInput), self.gradInput, planes.sizes(input))
      kernels.backward(result, source, mode, unpack(margins))
      return result
   end

   function class:__tostring__()
      local parts = {}
      for i, name in ipairs(fields) do
         parts[i] = string.format('%s=%d', name:match('^pad_(.*)') or name:sub(2), self[name])
      end
      return string.format('%s(%s)', torch.type(self), table.concat(parts, ', '))
   end
end

return padding
