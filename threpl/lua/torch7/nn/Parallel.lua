-- nn.Parallel(inputDimension, outputDimension)
-- Gives each slice of its input to the module at that position, and joins their outputs.

local branches = require 'nn.support.parallel_containers'
local expect = require 'nn.support.expect'
local joining = require 'nn.support.joining'

local Parallel, parent = torch.class('nn.Parallel', 'nn.Container')

function Parallel:__init(inputDimension, outputDimension)
   parent.__init(self)
   self.inputDimension = inputDimension
   self.outputDimension = outputDimension
end

local rule = joining.rule('outputDimension')

function rule:count(input)
   local dim = expect.dimension(self, input, self.inputDimension)
   local count = input:size(dim)
   if count <= #self.modules then return count end
   expect.fail(self, 'an input of %s has %d slices, for only %d modules', expect.shape(input), count, #self.modules)
end

function rule:feed(input, i) return input:select(expect.dimension(self, input, self.inputDimension), i) end

function rule:prepare(input) self.gradInput:resizeAs(input) end

function rule:take(gradient, i) rule.feed(self, self.gradInput, i):copy(gradient) end

branches.define(Parallel, rule)

expect.settings(Parallel, { inputDimension = 'inputDimension', outputDimension = 'outputDimension' })
