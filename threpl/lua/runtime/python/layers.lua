-- What Python needs to know about a module or a criterion of any class: its type, its parts and its weights.

local torch = require 'torch'
local classes = require 'torch.classes'
local closures = require 'torch.closures'
local printer = require 'torch.printer'

local layers = {}

local FLOATING = {}
for name in ('Float Double Half Cuda CudaDouble CudaHalf'):gmatch('%a+') do
   FLOATING['torch.' .. name .. 'Tensor'] = true
end

function layers.isFloating(value) return FLOATING[torch.typename(value) or false] or false end

function layers.isCriterion(object) return torch.isTypeOf(object, 'nn.Criterion') end

function layers.isLayer(object)
   return classes.nameOf(object) ~= nil and (torch.isTypeOf(object, 'nn.Module') or layers.isCriterion(object))
end

--- A tensor, or nested plain tables of them, with `change` applied to each.
function layers.mapTensors(change, value, depth)
   if torch.isTensor(value) then return change(value) end
   if type(value) ~= 'table' or getmetatable(value) then return value end
   if depth and depth > 100 then error('a table of tensors contains itself, or is nested more than 100 deep') end
   local mapped = {}
   for key, entry in pairs(value) do
      mapped[key] = layers.mapTensors(change, entry, (depth or 0) + 1)
   end
   return mapped
end

--- The tensor type that a module computes in. A container's own may be stale, so its first layer is asked.
function layers.typeOf(module)
   local parameters = module.parameters and module:parameters()
   if parameters and layers.isFloating(parameters[1]) then return parameters[1]:type() end
   local inner = module.modules or module.criterions
   if inner and inner[1] then return layers.typeOf(inner[1]) end
   if layers.isFloating(module.gradInput) then return module.gradInput:type() end
   return layers.isFloating(module.output) and module.output:type() or module._type
end

--- A container's modules, under the names that `--inspect` gives them: a graph's annotation, or a position from 0.
local function sublayers(layer)
   local found, uses = {}, {}
   for _, node in ipairs(rawget(layer, 'forwardnodes') or {}) do
      local name = node.data.annotations and node.data.annotations.name
      name = type(name) == 'string' and name:find('%D') and name
      found[#found + 1] = node.data.module and { name = name, layer = node.data.module }
      if name and node.data.module then uses[name] = (uses[name] or 0) + 1 end
   end
   for i, child in ipairs(not found[1] and type(layer.modules) == 'table' and layer.modules or {}) do
      found[i] = { layer = child }
   end
   for i, entry in ipairs(found) do
      entry.name = uses[entry.name or false] == 1 and entry.name or tostring(i - 1)
   end
   return found
end

-- These hold a graph's wiring, what passed through a layer, and the copies of a layer for each time step.
local UNLISTED = {}
for name in ('forwardnodes backwardnodes output gradInput sharedClones'):gmatch('%a+') do
   UNLISTED[name] = true
end

--- Calls `visit(holder, key, path, owner)` for each field of each layer, and of the plain tables in one. Containers'
--- own lists come first, so that what has several paths is first met by the shortest that a reader would use.
local function walk(module, visit)
   local seen, queue = {}, {}
   local function extended(path, name)
      local longer = { unpack(path) }
      longer[#longer + 1] = name
      return longer
   end
   local function enter(holder, path, owner)
      if seen[holder] or type(holder) ~= 'table' then return end
      seen[holder], queue[#queue + 1] = true, { holder, path, owner or holder }
      for _, entry in ipairs(not owner and sublayers(holder) or {}) do
         enter(entry.layer, extended(path, entry.name))
      end
   end
   enter(module, {})
   for _, entry in ipairs(queue) do -- grows on the way
      local holder, path, owner = unpack(entry)
      if holder == owner then visit(holder, nil, path, owner) end
      for _, key in ipairs(printer.sortedKeys(holder)) do
         local value, name = rawget(holder, key), type(key) == 'number' and tostring(key - 1) or key
         if type(name) == 'string' and not UNLISTED[name] then
            if torch.isTensor(value) then
               visit(holder, key, extended(path, name), owner)
            elseif layers.isLayer(value) or torch.type(value) == 'table' then
               enter(value, extended(path, name), not layers.isLayer(value) and owner or nil)
            end
         end
      end
   end
end

--- For the module and each layer in it, however it is held: its path, as a list of names.
function layers.paths(module)
   local paths = {}
   walk(module, function(layer, key, path)
      if not key then paths[layer] = path end
   end)
   return paths
end

local function hasElements(x) return torch.isTensor(x) and x:nElement() > 0 end

--- The code of the function that a layer has in the place of its class's accGradParameters, if `backward` calls it.
local function ownAccumulation(layer)
   local own = rawget(layer, 'accGradParameters')
   if type(own) ~= 'function' or layer.backward ~= classes.find('nn.Module').backward then return nil end
   return closures.keptCode(own) or select(2, pcall(string.dump, own))
end

local CONSTANTS = { running_mean = true, running_var = true, running_std = true, weight = true, bias = true }

local function parametersOf(module)
   if not module.parameters then return {}, {} end
   local parameters, gradients = module:parameters()
   return parameters or {}, gradients or {}
end

local function countOf(module)
   local count = 1
   for _, child in ipairs(type(module.modules) == 'table' and module.modules or {}) do
      count = count + countOf(child)
   end
   return count
end

--- Lists the module's weights. Each has a `path` and a `tensor`; and a parameter also a `gradient`, or false. Gives
--- also a function that tells whether the list is still true.
function layers.weights(module)
   local parameters, gradients = parametersOf(module)
   local count, kind, places, weights, constants = countOf(module), layers.typeOf(module), {}, {}, {}
   for _, x in ipairs(parameters) do
      places[x] = {}
   end
   walk(module, function(holder, key, path, owner)
      local x = key and holder[key]
      if x and places[x] then
         if not places[x].path then places[x] = { path = path, accumulation = ownAccumulation(owner) } end
      elseif
         holder == owner
         and hasElements(x)
         and (CONSTANTS[key] or key == 'weights' and layers.isCriterion(owner))
      then
         constants[#constants + 1] = { path = path, tensor = x.new(x), holder = holder, key = key }
      end
   end)
   for i, x in ipairs(parameters) do
      local gradient = torch.isTensor(gradients[i]) and gradients[i]
      if gradient and gradient:nElement() ~= x:nElement() then gradient:resizeAs(x) end -- it was emptied for saving
      weights[i] = {
         path = places[x].path or { 'parameter' .. i - 1 },
         accumulation = places[x].accumulation,
         tensor = x.new(x),
         gradient = gradient and gradient.new(gradient),
      }
   end

   local function isSame(now, before)
      if not before or torch.typename(now) ~= torch.typename(before) then return not before and not now end
      return now:isSetTo(before) or not (hasElements(now) or hasElements(before))
   end
   local listed = #parameters
   local function isCurrent()
      local now, nowGradients = parametersOf(module)
      if #now ~= listed or countOf(module) ~= count or not now[1] and layers.typeOf(module) ~= kind then
         return false
      end
      for i = 1, listed do
         if not (isSame(now[i], weights[i].tensor) and isSame(nowGradients[i], weights[i].gradient)) then
            return false
         end
      end
      for _, constant in ipairs(constants) do
         if not isSame(constant.holder[constant.key], constant.tensor) then return false end
      end
      return true
   end

   for i, constant in ipairs(constants) do
      weights[listed + i] = { path = constant.path, tensor = constant.tensor }
   end
   return weights, isCurrent
end

--- Whether the layer takes one time step for each `forward`, and goes back through them, one for each `backward`.
local function isStepper(layer)
   return type(layer.forget) == 'function' and layer.forget ~= classes.find('nn.Module').forget
end

--- Whether a module takes time steps, and whether it is a mere container of one that does. What has `_remember`, as the
--- rnn rock's sequencers do, takes a whole sequence at once.
function layers.takesSteps(module)
   if module._remember or torch.isTypeOf(module, 'nn.AbstractSequencer') then return false, false end
   if isStepper(module) then return true, false end
   for _, entry in ipairs(sublayers(module)) do
      if layers.takesSteps(entry.layer) then return true, true end
   end
   return false, false
end

return layers
