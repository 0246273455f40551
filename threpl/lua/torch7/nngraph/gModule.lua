-- nn.gModule(inputs, outputs)
-- The module that runs a graph, from a list of its input nodes to a list of its output nodes.

local nn = require 'nn'
local nngraph = require 'nngraph'
local failures = require 'nn.support.failures'
local inspection = require 'nngraph.inspection'
local passes = require 'nngraph.passes'
local wiring = require 'nngraph.wiring'

local gModule, parent = torch.class('nn.gModule', 'nn.Container')

local function modulesOf(self)
   local modules = {}
   for _, node in ipairs(self.forwardnodes) do
      modules[#modules + 1] = node.data.module
   end
   return modules
end

function gModule:__init(inputs, outputs)
   parent.__init(self)
   wiring.expectNodes(outputs, 'outputs')
   wiring.expectNodes(inputs, 'inputs')
   if #inputs == 0 or #outputs == 0 then error('a gModule needs at least one input and one output') end
   for i, input in ipairs(inputs) do
      if #input.children > 0 then
         error(
            ('inputs[%d], declared at %s, already has an input: it is fed by another node, or is in another gModule'):format(
               i,
               wiring.origin(input.data)
            )
         )
      end
   end

   -- Two nodes without a module frame the graph: one deals out the inputs, one gathers the outputs.
   local entry = nngraph.Node { input = {} }
   local feeds = #inputs > 1 and { entry:split(#inputs) } or { entry }
   for i, input in ipairs(inputs) do
      input:add(feeds[i], true)
   end
   self.outnode = wiring.join(nngraph.Node { input = {} }, outputs)

   self.bg = self.outnode:graph()
   local fg, twins = self.bg:reverse()
   self.fg, self.innode = fg, twins[entry]
   self.forwardnodes, self.backwardnodes = fg:topsort(), self.bg:topsort()
   wiring.checkRoots(fg:roots(), entry)
   wiring.checkUsed(self.forwardnodes, inputs)

   for _, node in ipairs(self.forwardnodes) do
      node.data.forwardNodeId = node.id
   end
   self.modules, self.nInputs, self.verbose = modulesOf(self), #inputs, false
   self.output, self.gradInput = #outputs > 1 and self.outnode.data.input or nil, nil
end

local function fail(self, problem, data, method)
   inspection.recordFailure(self, data)
   local name = data.annotations and data.annotations.name
   local heading = ('In the node %sdeclared at %s of %s'):format(
      name and "'" .. tostring(name) .. "' " or '',
      wiring.origin(data),
      tostring(self.name or 'nn.gModule')
   )
   if data.module then
      failures.raise(problem, heading, data.module, method, passes.argumentOf(data), passes.gradientOf(data))
   end
   failures.raise(problem, heading, data.nSplitOutputs and 'split' or 'node', method, passes.argumentOf(data))
end

local function sweep(self, pass, argument, method)
   local progress = { data = self.innode.data }
   local ok, problem = xpcall(pass, failures.handler, progress, self, argument, method)
   if not ok then fail(self, problem, progress.data, method) end
end

--- Runs the graph with `func(module, input)`, or the method of that name, in the place of updateOutput.
function gModule:runForwardFunction(func, input)
   local count, inputs = self.nInputs or #self.innode.children, { input }
   if count > 1 then
      if type(input) ~= 'table' then
         error(('nn.gModule: expecting table of %d inputs, got %s'):format(count, torch.type(input)))
      end
      inputs = { unpack(input) } -- the sweep empties its lists, and this one may be the last output
   end
   if #inputs ~= count then error(('nn.gModule: Got %d inputs instead of %d'):format(#inputs, count)) end
   for i = 1, count do
      if inputs[i] == nil then error(('nn.gModule: input %d of %d is nil'):format(i, count)) end
   end
   sweep(self, passes.forward, inputs, func)
   self.output = passes.argumentOf(self.outnode.data)
   return self.output
end

function gModule:updateOutput(input) return self:runForwardFunction('updateOutput', input) end

local function checkBackward(self, gradOutput)
   local count = #self.outnode.children
   if #(self.outnode.data.input or {}) == 0 then error('nn.gModule: call forward before backward') end
   if count > 1 and type(gradOutput) ~= 'table' then
      error(('nn.gModule: expecting table of %d gradOutputs, got %s'):format(count, torch.type(gradOutput)))
   elseif count > 1 and #gradOutput ~= count then
      error(('nn.gModule: Got %d gradOutputs instead of %d'):format(#gradOutput, count))
   end
end

function gModule:updateGradInput(_, gradOutput)
   checkBackward(self, gradOutput)
   sweep(self, passes.backward, gradOutput, 'updateGradInput')
   self.gradInput = self.innode.data.gradOutput[1]
   return self.gradInput
end

for _, method in ipairs { 'accGradParameters', 'accUpdateGradParameters' } do
   gModule[method] = function(self, _, gradOutput, scale)
      checkBackward(self, gradOutput)
      if not self.outnode.data.gradOutput then error('nn.gModule: call updateGradInput before ' .. method) end
      sweep(self, passes.accumulate, scale, method)
   end
end

--- Calls `func(module, counterpart)` for the modules of this graph and of another with the same structure.
function gModule:map(other, func)
   for i, node in ipairs(self.forwardnodes) do
      local twin = other.forwardnodes[i]
      if not twin or node.data.module and not twin.data.module then
         error('nn.gModule: trying to map another gModule with a different structure')
      end
      if node.data.module then func(node.data.module, twin.data.module) end
   end
end

function gModule:replace(substitute)
   local replacement = substitute(self)
   for _, node in ipairs(self.forwardnodes) do
      local module = node.data.module
      if module then
         node.data.module = module:replace(substitute)
            or error('replace: the function must return a module, but gave nothing for ' .. torch.type(module))
      end
   end
   self.modules = modulesOf(self)
   return replacement
end

local TRAFFIC = { 'input', 'gradOutput', 'gradOutputBuffer' }

function gModule:type(typeName, cache)
   if not typeName then return self._type end
   cache = cache or {}
   parent.type(self, typeName, cache)
   for _, node in ipairs(self.forwardnodes) do
      local data = node.data
      for _, field in ipairs(TRAFFIC) do
         data[field] = nn.utils.recursiveType(data[field], typeName, cache)
      end
   end
   return self
end

function gModule:clearState()
   for _, node in ipairs(self.forwardnodes) do
      for _, field in ipairs(TRAFFIC) do
         node.data[field] = nil
      end
   end
   return parent.clearState(self)
end

function gModule:__tostring__() return self.name or torch.type(self) end
