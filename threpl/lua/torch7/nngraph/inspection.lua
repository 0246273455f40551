-- Naming and drawing the nodes of a network.

local graph = require 'graph'
local nngraph = require 'nngraph'
local dot = require 'graph.dot'
local drawing = require 'graph.drawing'

local inspection = {}

local debugging = false

--- When enabled, a graph that fails is drawn in a file named after it, with the failing node in red.
function nngraph.setDebug(enable) debugging = enable end

function inspection.recordFailure(model, data)
   if not debugging then return end
   local inputs, outputs = model.nInputs or #model.innode.children, #model.outnode.children
   local name = model.name or ('nngraph_%din_%dout'):format(inputs, outputs)
   -- The error on its way to the user matters more than any trouble with its picture.
   local ok, result = pcall(function()
      local stem, copy = name, 1
      while require('paths').filep(stem .. '.dot') or require('paths').filep(stem .. '.svg') do
         copy = copy + 1
         stem = name .. '_' .. copy
      end
      return drawing.save(dot.source(model.fg.nodes, model.fg.edges, name, data), stem)
   end)
   io.stderr:write(ok and 'nngraph: the failing node is marked in ' or 'nngraph: no drawing: ', tostring(result), '\n')
end

--- Names each unnamed node after the local variable that holds it, in the caller or `stackLevel` - 1 above it.
function nngraph.annotateNodes(stackLevel)
   local level, index = (stackLevel or 1) + 1, 1
   local name, value = debug.getlocal(level, index)
   while name do
      if torch.typename(value) == 'nngraph.Node' and name:sub(1, 1) ~= '(' and not value.data.annotations.name then
         value:annotate { name = name }
      end
      index = index + 1
      name, value = debug.getlocal(level, index)
   end
end

--- Draws a gModule in a temporary file, and says where.
function nngraph.display(gmodule) graph.dot(gmodule.fg) end

local function doesWork(node) return node.data.module and torch.typename(node.data.module) ~= 'nn.Identity' end

nngraph.simple_print = {}

--- Like `Graph:todot`, without the nodes that only pass values on.
function nngraph.simple_print.todot(g, title)
   local nodes, edges = {}, {}
   for _, from in ipairs(g.nodes) do
      if doesWork(from) then
         nodes[#nodes + 1] = from
         local reached, seen = { unpack(from.children) }, {}
         for _, node in ipairs(reached) do
            if doesWork(node) and not seen[node] then
               edges[#edges + 1] = { from = from, to = node }
            elseif not seen[node] then
               for _, child in ipairs(node.children) do
                  reached[#reached + 1] = child
               end
            end
            seen[node] = true
         end
      end
   end
   return dot.source(nodes, edges, title)
end

--- Like `graph.dot`, without the nodes that only pass values on.
function nngraph.simple_print.dot(g, title, fname) drawing.save(nngraph.simple_print.todot(g, title), fname) end

return inspection
