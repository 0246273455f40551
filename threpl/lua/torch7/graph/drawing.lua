-- Pictures of graphs. Everything but the .dot file needs Graphviz's `dot` program.

local graph = require 'graph'
local graphviz = require('threpl.call').service('graphviz')

local drawing = {}

local warned = false

local function sourceOf(g, title)
   if not torch.isTypeOf(g, 'graph.Graph') then
      error("expected a graph.Graph, such as a gModule's fg or bg, got " .. torch.type(g))
   end
   return g:todot(title)
end

--- Writes `stem.dot`, and `stem.svg` if it can. Without a stem, it uses a temporary folder and says so.
--- Gives the name of the best file that it wrote.
function drawing.save(source, stem)
   local prefix = stem or graphviz.temporary_stem()
   local path = prefix .. '.dot'
   graphviz.write(source, path)
   if graphviz.is_installed() then
      path = prefix .. '.svg'
      graphviz.draw(source, 'dot', path)
   elseif not warned then
      warned = true
      io.stderr:write('graph: wrote ', path, ", but no picture: Graphviz's dot program is not installed\n")
      return path
   end
   if not stem then io.stderr:write('graph: wrote ', path, '\n') end
   return path
end

--- Writes a graph to `fname.dot` and, if Graphviz is installed, draws it in `fname.svg`.
function graph.dot(g, title, fname) drawing.save(sourceOf(g, title), fname) end

--- Draws a graph with a Graphviz layout such as 'dot', in the format that the file's extension names.
function graph.graphvizFile(g, algorithm, fname) graphviz.draw(sourceOf(g), algorithm or 'dot', fname) end

--- Where Graphviz puts each node: a row of x and y, between 0 and 1.
function graph.graphvizLayout(g, algorithm) return torch.Tensor(graphviz.positions(sourceOf(g), algorithm or 'dot')) end

return drawing
