-- The `nngraph` package. Once it is loaded, calling a module on nodes makes a node.

local nn = require 'nn'
require 'graph'

local nngraph = {}
rawset(_G, 'nngraph', nngraph)
package.loaded.nngraph = nngraph

local wiring = require 'nngraph.wiring'
require 'nngraph.Node'
require 'nngraph.gModule'
require 'nngraph.JustElement'
require 'nngraph.JustTable'
require 'nngraph.ModuleFromCriterion'
require 'nngraph.inspection'

local Module, Criterion = torch.getmetatable('nn.Module'), torch.getmetatable('nn.Criterion')

function Module:__call__(...)
   local count, inputs = select('#', ...), ...
   if count > 1 then error('a node takes one argument. Use {input1, input2} to pass multiple inputs.') end
   if count == 0 then return nngraph.Node { module = self } end
   if torch.type(inputs) ~= 'table' then
      inputs = { wiring.expectNode(inputs, 'inputs', 1) }
   elseif next(inputs) == nil then
      error('cannot pass an empty table of inputs: a node without inputs is made with empty parentheses')
   end
   return wiring.join(nngraph.Node { module = self }, wiring.expectNodes(inputs, 'inputs'))
end

function Criterion:__call__(...) return nn.ModuleFromCriterion(self)(...) end

-- `- nn.Linear(2, 3) - nn.Tanh()` is a chain of nodes.
function Module:__unm__() return self() end

local function feed(inputs, module) return module(inputs) end
Module.__sub__, nngraph.Node.__sub__ = feed, feed

--- A node whose output has the nesting of the given tables of nodes.
function nngraph.nest(...)
   if select('#', ...) > 1 then error('nest takes one argument. Use {input1, input2} to pass multiple inputs.') end
   local structure = ...
   if torch.typename(structure) == 'nngraph.Node' then return structure end
   if torch.type(structure) ~= 'table' or #structure == 0 then
      error('nest: expected a node or a list that is not empty, got ' .. torch.type(structure))
   end
   local parts = {}
   for i, part in ipairs(structure) do
      parts[i] = nngraph.nest(part)
   end
   return (#parts == 1 and nngraph.JustTable() or nn.Identity())(parts)
end

return nngraph
