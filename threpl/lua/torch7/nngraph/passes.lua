-- The three sweeps over a graph's sorted nodes. See Node.lua for the fields of a node's data.
--
-- Nothing is compiled or cached, because scripts swap the modules of a finished graph and read the
-- values in its nodes. Each sweep notes the node that it is at in `progress.data`, so that one
-- protected call around the whole sweep can say where it failed.

local buffers = require 'nn.support.buffers'

local passes = {}

local isTensor = torch.isTensor

local function empty(list)
   for i = #list, 1, -1 do
      list[i] = nil
   end
end

--- What a node's module is called on: its one input, or the list of them.
local function argumentOf(data)
   local input = data.input or {}
   if #input == 1 then return input[1] end
   return input
end
passes.argumentOf = argumentOf

local function trace(node) print(' V : ' .. node:label()) end

local function checkSplit(value, parts)
   if torch.type(value) ~= 'table' then
      error(('split(%d) needs a table of outputs, but was given a %s'):format(parts, torch.type(value)))
   end
   if #value ~= parts then error(('split(%d) cannot split %d outputs'):format(parts, #value)) end
end

--- `method` is the name of a method of the modules, or a function of a module and its input.
function passes.forward(progress, model, inputs, method)
   local nodes, verbose, isName = model.forwardnodes, model.verbose, type(method) == 'string'
   for i = 1, #nodes do
      local stale = nodes[i].data.input
      if stale then empty(stale) end
   end
   model.innode.data.input = inputs

   for i = 1, #nodes do
      local node = nodes[i]
      local data = node.data
      local module, value = data.module, argumentOf(data)
      progress.data = data
      if module then
         value = (isName and module[method] or method)(module, value)
         if value == nil then error('the module returned nothing: its updateOutput should return self.output') end
      elseif data.selectindex then
         value = value[data.selectindex]
      end
      if data.nSplitOutputs then checkSplit(value, data.nSplitOutputs) end

      local consumers = node.children
      for j = 1, #consumers do
         local consumer = consumers[j].data
         consumer.input = consumer.input or {}
         consumer.input[consumer.mapindex[data]] = value
      end
      if verbose then trace(node) end
   end
end

--- Some modules say "no gradient" with a single zero, expanded to any shape.
local function isPlaceholder(gradient)
   local storage = isTensor(gradient) and gradient:storage()
   return storage and storage:size() == 1 and storage[1] == 0
end

--- The only gradient that is not a placeholder, unless there are several.
local function soleGradient(gradients)
   local found
   for _, gradient in ipairs(gradients) do
      if not isPlaceholder(gradient) then
         if found then return nil end
         found = gradient
      end
   end
   return found or gradients[1]
end

local function sumGradients(data)
   local gradients, sum = data.gradOutput, data.gradOutputBuffer
   local first = gradients[1]
   if #gradients < 2 then return first end
   local sole = not sum and soleGradient(gradients)
   if sole then return sole end
   local class, added = getmetatable(first), 1
   if isTensor(first) and getmetatable(sum) == class and getmetatable(gradients[2]) == class then
      sum:add(first, gradients[2]) -- one pass, where a copy and an addition are two
      added = 2
   else
      sum = buffers.copyOf(sum, first)
   end
   for i = added + 1, #gradients do
      sum = buffers.accumulate(sum, gradients[i])
   end
   data.gradOutputBuffer = sum
   return sum
end

--- The gradient that `backward` last gave to a node's module.
local function gradientOf(data)
   local gradients = data.gradOutput
   if not gradients or #gradients < 2 then return gradients and gradients[1] end
   return data.gradOutputBuffer or soleGradient(gradients)
end
passes.gradientOf = gradientOf

function passes.backward(progress, model, gradOutput)
   local nodes, verbose = model.backwardnodes, model.verbose
   for i = 1, #nodes do
      local data = nodes[i].data
      if data.gradOutput then
         empty(data.gradOutput)
      else
         data.gradOutput = {}
      end
   end
   model.outnode.data.gradOutput[1] = gradOutput

   for i = 1, #nodes do
      local node = nodes[i]
      local data, sources = node.data, node.children
      progress.data = data
      local gradient = sumGradients(data)
      if data.module then gradient = data.module:updateGradInput(argumentOf(data), gradient) end

      if data.selectindex then
         local whole = sources[1].data.gradOutput
         whole[1] = whole[1] or {}
         whole[1][data.selectindex] = gradient
      elseif #sources == 1 then
         local received = sources[1].data.gradOutput
         received[#received + 1] = gradient
      else
         for j = 1, #sources do
            local source = sources[j].data
            source.gradOutput[#source.gradOutput + 1] = gradient[data.mapindex[source]]
         end
      end
      if verbose then trace(node) end
   end
end

--- `method` is accGradParameters or accUpdateGradParameters.
function passes.accumulate(progress, model, scale, method)
   local nodes, verbose = model.backwardnodes, model.verbose
   for i = 1, #nodes do
      local data = nodes[i].data
      local module = data.module
      if module then
         progress.data = data
         module[method](module, argumentOf(data), gradientOf(data), scale)
      end
      if verbose then trace(nodes[i]) end
   end
end

return passes
