-- The Lua layers that compute for those of `threpl.load_lua`. Python owns the fields, and sends those that change.

local torch = require 'torch'
local classes = require 'torch.classes'
local layers = require 'python.layers'

local twins = {}

-- A file's layers of these classes are left as they are by Python's reader.
local EQUIVALENTS = {
   ['nn.DataParallelTable'] = 'nn.Decorator',
   ['nn.GPU'] = 'nn.Decorator',
   ['cudnn.SpatialConvolution'] = 'nn.SpatialConvolution',
   ['cudnn.SpatialDilatedConvolution'] = 'nn.SpatialDilatedConvolution',
}

-- A layer of a class that Lua lacks. Python computes its passes, if `--convert` has a rule for it.
local Foreign, parent = torch.class('Foreign', 'nn.Module', {})
local passes = setmetatable({}, { __mode = 'k' })

local function childrenOf(layer)
   local children, seen = {}, {}
   local function add(child)
      if layers.isLayer(child) and not seen[child] then
         children[#children + 1], seen[child] = child, true
      end
   end
   for _, child in ipairs(type(layer.modules) == 'table' and layer.modules or {}) do
      add(child)
   end
   for _, name in ipairs(require('torch.printer').sortedKeys(layer)) do
      add(rawget(layer, name))
   end
   return children
end

function Foreign:parameters()
   local parameters, gradients = parent.parameters(self)
   parameters, gradients = parameters or {}, gradients or {}
   for _, child in ipairs(childrenOf(self)) do
      local inner = child.parameters and { child:parameters() } or {}
      for i, x in ipairs(inner[1] or {}) do
         parameters[#parameters + 1], gradients[#parameters + 1] = x, inner[2][i]
      end
   end
   return parameters, gradients
end

for _, method in ipairs { 'training', 'evaluate', 'clearState' } do
   Foreign[method] = function(self)
      for _, child in ipairs(childrenOf(self)) do
         if child[method] then child[method](child) end
      end
      return parent[method](self)
   end
end

function Foreign:updateOutput(input)
   for _, child in ipairs(childrenOf(self)) do
      if child.clearState then child:clearState() end -- what it has is not of this pass
   end
   self.output = passes[self].forward(input)
   return self.output
end

function Foreign:updateGradInput(_, gradOutput)
   self.gradInput = passes[self].backward(gradOutput)
   return self.gradInput
end

function Foreign:accGradParameters(_, gradOutput, scale)
   local parameters, gradients = self:parameters()
   if parameters[1] then passes[self].accumulate(gradOutput, scale or 1, parameters, gradients) end
end

local function isOfNn(name) return name:find('^nn%.') or name:find('^nngraph%.') or name:find('^graph%.') end

--- A layer with no fields yet, and whether its class is foreign.
function twins.new(name)
   local class = (EQUIVALENTS[name] or isOfNn(name)) and classes.find(EQUIVALENTS[name] or name)
   local twin = setmetatable({}, class or Foreign)
   if layers.isLayer(twin) then return twin, not class end
   return setmetatable(twin, Foreign), true
end

function twins.computeBy(twin, functions) passes[twin] = functions end

--- What takes the place of a function in the file, which is never run.
function twins.standIn(isEmpty)
   return function()
      if not isEmpty then
         error('this layer has a Lua function of its own, which load_lua does not run: use threpl.LuaModule')
      end
   end
end

function twins.storageOf(x) return x:storage() or torch[x:type():match('(%a+)Tensor') .. 'Storage']() end

--- Each of `changes` has a `twin`, its new `fields`, the names of those `removed`, and whether it `isNew`. They come
--- with containers before what they hold. Each of `instances` is a plain table and the class that it should have.
function twins.update(changes, instances)
   for _, instance in ipairs(instances) do
      setmetatable(instance[1], isOfNn(instance[2]) and classes.find(instance[2]) or nil)
   end
   for i = #changes, 1, -1 do
      local twin, fields = changes[i].twin, changes[i].fields
      for _, name in ipairs(changes[i].removed) do
         twin[name] = nil
      end
      if changes[i].isNew and getmetatable(twin).read then
         getmetatable(twin).read(twin, { readObject = function() return fields end })
      else
         for name, value in pairs(fields) do
            twin[name] = value
         end
      end
   end
end

local function holdsTensors(value, depth)
   if torch.type(value) ~= 'table' or depth > 20 then return torch.isTensor(value) end
   for _, entry in pairs(value) do
      if not holdsTensors(entry, depth + 1) then return false end
   end
   return true
end

--- For each twin, the fields that a pass or a conversion may have changed.
function twins.fields(list)
   local all = {}
   for i, twin in ipairs(list) do
      all[i] = {}
      for name, value in pairs(twin) do
         local isResult, kind = name == 'output' or name == 'gradInput', type(value)
         local isPlain = kind == 'number' or kind == 'boolean' or name == '_type'
         if isPlain or holdsTensors(value, 0) and (isResult or kind ~= 'table' or next(value) ~= nil) then
            all[i][name] = value
         end
      end
   end
   return all
end

function twins.call(twin, method, ...)
   if twin[method] then return twin[method](twin, ...) end
end

return twins
