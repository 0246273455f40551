-- Writes graphs in Graphviz's DOT language.

local dot = {}

local ESCAPES = {['"'] = '\\"', ['\\'] = '\\\\', ['\n'] = '\\n', ['&'] = '&amp;'}
local KEYWORDS = {node = true, edge = true, graph = true, digraph = true, subgraph = true, strict = true}

--- Any value as one DOT word, which Graphviz shows as it is.
local function quote(value)
   local text = tostring(value)
   if text:find('^%a+$') and not KEYWORDS[text:lower()] then return text end
   return '"' .. text:gsub('[%c"\\&]', function(character) return ESCAPES[character] or ' ' end) .. '"'
end

local function statement(node, extra)
   local name = node.graphNodeName and node:graphNodeName() or 'Node' .. node.id
   local attributes = {}
   for key, value in pairs(node.graphNodeAttributes and node:graphNodeAttributes() or {}) do
      attributes[#attributes + 1] = ' ' .. quote(key) .. '=' .. quote(value)
   end
   table.sort(attributes)
   return ('n%d[label=%s%s%s];'):format(node.id, quote(name .. '\n' .. node:label()), table.concat(attributes), extra)
end

--- The text for lists of nodes and edges. The node whose data is `highlighted` is filled in red.
function dot.source(nodes, edges, title, highlighted)
   local lines = {'digraph G {'}
   if title then lines[#lines + 1] = 'labelloc="t";\nlabel=' .. quote(title) .. ';' end
   lines[#lines + 1] = 'node [shape = oval];'
   for _, node in ipairs(nodes) do
      local isMarked = highlighted and node.data == highlighted
      lines[#lines + 1] = statement(node, isMarked and ' style=filled fillcolor=red' or '')
   end
   for _, edge in ipairs(edges) do lines[#lines + 1] = ('n%d -> n%d;'):format(edge.from.id, edge.to.id) end
   return table.concat(lines, '\n') .. '\n}'
end

return dot
