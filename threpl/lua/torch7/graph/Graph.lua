-- graph.Graph()
-- A directed graph. `nodes` and `edges` are lists that also map each entry to its position.

local graph = require 'graph'
local dot = require 'graph.dot'
local walks = require 'graph.walks'

local Graph = torch.class('graph.Graph')

function Graph:__init()
   self.nodes, self.edges = {}, {}
end

--- Adds a graph.Edge with its two nodes, or a list of edges.
function Graph:add(edge)
   if torch.type(edge) == 'table' then
      for _, each in ipairs(edge) do
         self:add(each)
      end
   elseif type(edge) == 'table' and edge.from and edge.to then
      walks.enlist(self.edges, edge)
      edge.from.id = walks.enlist(self.nodes, edge.from)
      edge.to.id = walks.enlist(self.nodes, edge.to)
      edge.from:add(edge.to)
   else
      error('expected a graph.Edge between two nodes, or a list of them; got ' .. torch.type(edge))
   end
end

local function rebuild(self, tail, head)
   local result, twins = graph.Graph(), {}
   for _, node in ipairs(self.nodes) do
      twins[node] = node.new(node.data)
   end
   for _, edge in ipairs(self.edges) do
      result:add(edge.new(twins[edge[tail]], twins[edge[head]], edge.weight))
   end
   return result, twins
end

--- A graph of new nodes that hold the same data.
function Graph:clone() return (rebuild(self, 'from', 'to')) end

--- A clone with every edge turned round, and a table from each node to its counterpart.
function Graph:reverse() return rebuild(self, 'to', 'from') end

local function neverAt(self, side)
   local seen, rest = {}, {}
   for _, edge in ipairs(self.edges) do
      seen[edge[side]] = true
   end
   for _, node in ipairs(self.nodes) do
      if not seen[node] then rest[#rest + 1] = node end
   end
   return rest
end

--- The nodes that no edge enters.
function Graph:roots() return neverAt(self, 'to') end

--- The nodes that no edge leaves.
function Graph:leaves() return neverAt(self, 'from') end

--- Whether some path leads back to its start.
function Graph:hasCycle() return (select(2, walks.childrenFirst(self.nodes))) end

--- The nodes, each after all that point to it; then the reversed graph and its roots.
function Graph:topsort()
   -- Depth first from the leaves, and no other order: it decides the layout of a network's parameters.
   local reversed, twins = self:reverse()
   local starts, originals = reversed:roots(), {}
   local order, cyclic = walks.childrenFirst(starts)
   if cyclic or #order < #self.nodes then error('Graph has cycles') end
   for node, twin in pairs(twins) do
      originals[twin] = node
   end
   for i, twin in ipairs(order) do
      order[i] = originals[twin]
   end
   return order, reversed, starts
end

--- The graph in Graphviz's language.
function Graph:todot(title) return dot.source(self.nodes, self.edges, title) end
