-- Joins nodes, and checks that a graph is whole.

local wiring = {}

--- Where a node was made, as `[file]:line`. Old saved graphs do not know.
function wiring.origin(data)
   local label = data.annotations and data.annotations._debugLabel
   return label and (label:gsub('(%]:%d+)_', '%1'):gsub('%-mnode$', '')) or 'an unknown place'
end

function wiring.expectNode(value, role, index)
   if torch.isTypeOf(value, 'nngraph.Node') then return value end
   local problem = 'should be an nngraph.Node but is of type ' .. torch.type(value)
   if value == nil then
      problem = 'is nil (typo / bad index?)'
   elseif torch.isTypeOf(value, 'nn.Module') then
      problem = ('is an nn.Module (%s), not an nngraph.Node: a second pair of parentheses makes it one'):format(
         torch.type(value)
      )
   elseif torch.isTensor(value) then
      problem = problem .. ': once nngraph is loaded, a module is run with :forward(input)'
   end
   error(('%s[%d] %s'):format(role, index, problem))
end

function wiring.expectNodes(list, role)
   if torch.type(list) ~= 'table' then
      error(('the %s should be a list of nodes, such as {node}; got %s'):format(role, torch.type(list)))
   end
   for i = 1, table.maxn(list) do
      wiring.expectNode(list[i], role, i)
   end
   return list
end

--- Gives a node its inputs, in order, and returns it.
function wiring.join(node, inputs)
   for _, input in ipairs(inputs) do
      node:add(input, true)
   end
   return node
end

--- Every node that starts a path must be the entry, or a source of parameters from the nnop package.
function wiring.checkRoots(roots, entry)
   for _, root in ipairs(roots) do
      if root.data ~= entry.data and torch.typename(root.data.module) ~= 'nnop.Parameters' then
         error(
            ('the node declared at %s (%s) has no input, and is not among the inputs of the gModule'):format(
               wiring.origin(root.data),
               torch.type(root.data.module)
            )
         )
      end
   end
end

--- Every input, and everything that was computed from the graph's nodes, must lead to an output.
function wiring.checkUsed(nodes, inputs)
   local included = {}
   for _, node in ipairs(nodes) do
      included[node.data] = true
   end
   for i, input in ipairs(inputs) do
      if not included[input.data] then
         error(('inputs[%d], declared at %s, is unused'):format(i, wiring.origin(input.data)))
      end
   end
   for _, node in ipairs(nodes) do
      local parts = node.data.nSplitOutputs
      if parts and parts ~= #node.children then
         error(
            ('%d of split(%d) outputs from the node declared at %s are unused'):format(
               parts - #node.children,
               parts,
               node.data.annotations._debugLabel
            )
         )
      end
      for consumer in pairs(node.data.reverseMap) do
         if not included[consumer.data] then
            error(
               ('node declared on %s does not connect to gmodule output'):format(consumer.data.annotations._debugLabel)
            )
         end
      end
   end
end

return wiring
