-- nn.Maxout(inputSize, outputSize, maxoutNumber, [preprocess])
-- The largest of several linear maps, for each output. `preprocess` is a module that runs before the maximum.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local Maxout, parent = torch.class('nn.Maxout', 'nn.Sequential')

function Maxout:__init(inputSize, outputSize, maxoutNumber, preprocess)
   parent.__init(self)
   local width = expect.size(self, outputSize, 'outputSize') * expect.size(self, maxoutNumber, 'maxoutNumber')
   local maps, byMap = nn.Linear(inputSize, width), nn.View(maxoutNumber, outputSize):setNumInputDims(1)
   self:add(maps):add(byMap):add(nn.Max(1, 2))
   if preprocess then self:insert(preprocess, 3) end
end
