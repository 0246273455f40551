-- The `graph` package: directed graphs, which nngraph is built on.

local graph = {}
rawset(_G, 'graph', graph)
package.loaded.graph = graph

require 'graph.Edge'
require 'graph.Node'
require 'graph.Graph'
require 'graph.drawing'

graph._dotEscape = require('graph.dot').quote

return graph
