-- nn.Normalize(p, [eps])
-- Scales a vector, or each row of a matrix, to a p-norm of 1. p may be math.huge.

local declarations = require 'nn.support.declarations'
local expect = require 'nn.support.expect'
local kernels = require('threpl.call').service('kernels.distances')

local Normalize, parent = torch.class('nn.Normalize', 'nn.Module')

function Normalize:__init(...)
   parent.__init(self)
   declarations.store(self, Normalize, ...)
   if self.p <= 0 then expect.fail(self, '%g-norm not supported', self.p) end
end

declarations.declare(Normalize, { settings = 'p eps=1e-10', pytorch = 'Normalize' })

function Normalize:updateOutput(input)
   kernels.normalize(self.output:resizeAs(expect.real(self, input, self.output)), input, self.p, self.eps)
   return self.output
end

function Normalize:updateGradInput(input, gradOutput)
   local gradInput = self.gradInput:resizeAs(expect.real(self, input, self.gradInput))
   kernels.normalize_backward(gradInput, expect.tensor(self, gradOutput, 'gradOutput'), input, self.p, self.eps)
   return gradInput
end

function Normalize:__tostring__()
   return string.format(self.p % 1 == 0 and '%s(%d)' or '%s(%f)', torch.type(self), self.p)
end
