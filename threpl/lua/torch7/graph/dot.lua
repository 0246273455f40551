-- Writes graphs in Graphviz's DOT language.

local dot = {}

local ESCAPES = { ['"'] = '\\"', ['\\'] = '\\\\', ['\n'] = '\\n', ['&'] = '&amp;' }
local KEYWORDS = { node = true, edge = true, graph = true, digraph = true, subgraph = true, strict = true }

--- Any value as one DOT word, which Graphviz shows as it is.
local function quote(value)
   local text = tostring(value)
   if text:find('^%a+$') and not KEYWORDS[text:lower()] then return text end
   return '"' .. text:gsub('[%c"\\&]', function(character) return ESCAPES[character] or ' ' end) .. '"'
end
dot.quote = quote

local function statement(node, isMarked)
   local name = node.graphNodeName and node:graphNodeName() or 'Node' .. node.id
   local attributes, words = { label = name .. '\n' .. node:label() }, {}
   for key, value in pairs(node.graphNodeAttributes and node:graphNodeAttributes() or {}) do
      attributes[key] = value
   end
   if isMarked then
      attributes.style, attributes.fillcolor = 'filled', 'red'
   end
   for key, value in pairs(attributes) do
      words[#words + 1] = quote(key) .. '=' .. quote(value)
   end
   table.sort(words)
   return ('n%d[%s];'):format(node.id, table.concat(words, ' '))
end

--- The text for lists of nodes and edges. The node whose data is `highlighted` is filled in red.
function dot.source(nodes, edges, title, highlighted)
   local lines = { 'digraph G {' }
   if title then lines[#lines + 1] = 'labelloc="t";\nlabel=' .. quote(title) .. ';' end
   lines[#lines + 1] = 'node [shape = oval];'
   for _, node in ipairs(nodes) do
      lines[#lines + 1] = statement(node, highlighted and node.data == highlighted)
   end
   for _, edge in ipairs(edges) do
      lines[#lines + 1] = ('n%d -> n%d;'):format(edge.from.id, edge.to.id)
   end
   return table.concat(lines, '\n') .. '\n}'
end

return dot
