-- graph.Node(data)
-- A node that holds any value in `data`, and the nodes that it points to in `children`.

local graph = require 'graph'
local walks = require 'graph.walks'

local Node = torch.class('graph.Node')

function Node:__init(data)
   self.data, self.children, self.id = data, {}, 0
   self.visited, self.marked = false, false
end

--- Adds a child, or a list of them.
function Node:add(child)
   if torch.type(child) == 'table' then
      for _, each in ipairs(child) do
         self:add(each)
      end
   else
      walks.enlist(self.children, child)
   end
end

--- The text of the node in a drawing.
function Node:label() return tostring(self.data) end

--- Calls `before` and `after` around each descendant, skipping those whose `visited` is set.
function Node:visit(before, after)
   walks.descend(self, function(node)
      if node.visited then return false end
      if before then before(node) end
      return true
   end, after or function() end)
end

--- Calls a function once on each node from here, after that node's children.
function Node:dfs(visit)
   for _, node in ipairs((walks.childrenFirst { self })) do
      visit(node)
   end
end

--- Calls a function once on each node from here, nearest first.
function Node:bfs(visit)
   local queue = { self, [self] = 1 }
   for _, node in ipairs(queue) do
      visit(node)
      for _, child in ipairs(node.children) do
         walks.enlist(queue, child)
      end
   end
end

--- Whether a cycle can be reached from here.
function Node:hasCycle() return (select(2, walks.childrenFirst { self })) end

--- The graph.Graph of everything that can be reached from here.
function Node:graph()
   local result = graph.Graph()
   self:bfs(function(node)
      for _, child in ipairs(node.children) do
         result:add(graph.Edge(node, child))
      end
   end)
   return result
end
