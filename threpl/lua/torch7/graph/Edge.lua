-- graph.Edge(from, to, [weight])
-- An arrow between two nodes.

local Edge = require('torch').class('graph.Edge')

function Edge:__init(source, target, weight)
   self.from, self.to, self.weight = source, target, weight
end
