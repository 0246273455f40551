-- nngraph.Node(data)
-- A step of a network's graph, made by calling a module on the nodes that feed it.
--
-- Its `children` are its inputs. The forward and the backward graph each have a node for it, and
-- both hold the same `data`:
--    module           what it runs; without one, it passes its input on
--    mapindex         the data of its inputs in order, and the position of each
--    reverseMap       the set of nodes that it feeds
--    nSplitOutputs    for a split, the number of parts; `selectindex` marks the node of each part
--    input            the list of values that it was last given
--    gradOutput       the list of gradients that it was last given, summed in `gradOutputBuffer`

local nngraph = require 'nngraph'
local errors = require 'threpl.errors'
local walks = require 'graph.walks'

local Node, parent = torch.class('nngraph.Node', 'graph.Node')

local function usersLine()
   local frame = errors.userFrame()
   return frame and ('[%s]:%d'):format(frame.short_src, frame.currentline) or '[?]:0'
end

function Node:__init(data)
   if type(data) ~= 'table' then error('nngraph.Node: expected a table, got ' .. torch.type(data)) end
   parent.__init(self, data)
   for _, field in ipairs { 'annotations', 'mapindex', 'reverseMap' } do
      data[field] = data[field] or {}
   end
   data.annotations._debugLabel = data.annotations._debugLabel or usersLine() .. '_'
end

--- Adds a child; with `isInput`, as the next of this node's inputs.
function Node:add(child, isInput)
   if isInput then
      if self.data.mapindex[child.data] then
         error("Don't pass the same input twice: put an nn.Identity() node before one of its uses")
      end
      walks.enlist(self.data.mapindex, child.data)
      child.data.reverseMap[self] = true
   end
   parent.add(self, child)
end

local function after(source, data, label)
   data.annotations = { _debugLabel = label }
   local node = nngraph.Node(data)
   node:add(source, true)
   return node
end

--- For a node whose output is a table of `count` entries: a node for each of them.
function Node:split(count)
   if type(count) ~= 'number' or count < 1 or count % 1 ~= 0 then
      error('split: expected the number of outputs, got ' .. tostring(count))
   end
   if count == 1 then return nngraph.JustElement()(self) end
   local label, parts = self.data.annotations._debugLabel, {}
   local fork = after(self, { nSplitOutputs = count }, ('%s split at %s-mnode'):format(label, usersLine()))
   for i = 1, count do
      parts[i] = after(fork, { selectindex = i, input = {} }, label .. '-' .. i)
   end
   return unpack(parts)
end

local function annotationsOf(node)
   node.data.annotations = node.data.annotations or {} -- old saved graphs have none
   return node.data.annotations
end

--- Sets any of `name`, `description` and `graphAttributes` for drawings and errors, and returns the node.
function Node:annotate(annotations)
   if type(annotations) ~= 'table' then error("annotate: expected a table such as {name = 'gate'}") end
   local own = annotationsOf(self)
   for key, value in pairs(annotations) do
      own[key] = value
   end
   return self
end

function Node:graphNodeName()
   local name = annotationsOf(self).name
   return name and ('%s (%d)'):format(tostring(name), self.id) or 'Node' .. self.id
end

function Node:graphNodeAttributes()
   local annotations = annotationsOf(self)
   local attributes = annotations.graphAttributes or {}
   annotations.graphAttributes, attributes.tooltip = attributes, attributes.tooltip or annotations._debugLabel
   return attributes
end

local function trouble(x)
   if x:nElement() == 0 then return '' end
   return x:ne(x):any() and 'NaN' or x:max() == math.huge and 'inf' or x:min() == -math.huge and '-inf' or ''
end

local function summary(value)
   if torch.isTensor(value) then
      local class = value:type() == torch.getdefaulttensortype() and 'Tensor' or value:type()
      return ('%s[%s]%s'):format(class, table.concat(value:size():totable(), 'x'), trouble(value))
   end
   if torch.type(value) ~= 'table' then return tostring(value) end
   local entries = {}
   for i, entry in ipairs(value) do
      entries[i] = summary(entry)
   end
   return '{' .. table.concat(entries, ',') .. '}'
end

local UNLISTED = { annotations = true, forwardNodeId = true, mapindex = true, reverseMap = true }

--- The text of the node in a drawing: its module, and the shapes that last passed through it.
function Node:label()
   local lines, sources = {}, {}
   for field, value in pairs(self.data) do
      if not UNLISTED[field] then lines[#lines + 1] = tostring(field) .. ' = ' .. summary(value) end
   end
   for i, source in ipairs(self.data.mapindex) do
      sources[i] = 'Node' .. (source.forwardNodeId or '')
   end
   if #sources > 1 then lines[#lines + 1] = 'mapindex = ' .. summary(sources) end
   table.sort(lines)
   local description = annotationsOf(self).description
   if description then table.insert(lines, 1, 'desc = ' .. tostring(description)) end
   return table.concat(lines, '\n')
end
