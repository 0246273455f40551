-- nn.Concat(dimension)
-- Gives its input to each module, and joins their outputs along a dimension.

local branches = require 'nn.support.parallel_containers'
local expect = require 'nn.support.expect'
local joining = require 'nn.support.joining'

local Concat, parent = torch.class('nn.Concat', 'nn.Container')

function Concat:__init(dimension)
   parent.__init(self)
   self.dimension = dimension
   self.outputSize = torch.LongStorage()
end

branches.define(Concat, joining.rule('dimension'))

expect.settings(Concat, { dimension = 'the dimension' })
