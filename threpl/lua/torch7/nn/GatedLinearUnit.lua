-- nn.GatedLinearUnit([dim])
-- The first half of a dimension times the sigmoid of its second half. The default is the last dimension.

local activation = require 'nn.support.activation'
local expect = require 'nn.support.expect'

local GatedLinearUnit, parent = torch.class('nn.GatedLinearUnit', 'nn.Module')

function GatedLinearUnit:__init(dim)
   parent.__init(self)
   self.dim = dim
end

function GatedLinearUnit:updateOutput(input)
   local dim, sizes = expect.dimension(self, input, self.dim or -1), expect.real(self, input, self.output):size()
   sizes[dim] = math.floor(sizes[dim] / 2)
   activation.kernels.gated(self.output:resize(sizes), input, dim)
   return self.output
end

function GatedLinearUnit:updateGradInput(input, gradOutput)
   local dim = expect.dimension(self, input, self.dim or -1)
   expect.tensor(self, gradOutput, 'gradOutput')
   activation.kernels.gated_backward(self.gradInput:resizeAs(input), gradOutput, input, dim)
   return self.gradInput
end
