-- Keeps `threpl.LuaModule`'s parameters on the memory of Lua's weights, which `getParameters` and `type` move.

local torch = require 'torch'
local classes = require 'torch.classes'
local crossing = require 'python.crossing'
local layers = require 'python.layers'

local bindings = {}

local Opaque = {} -- a metatable makes a table cross by reference
local bound = {}

--- `rebind` is called when Lua code has moved the module's weights.
function bindings.new(module, rebind)
   local binding = setmetatable({ module = module, rebind = rebind }, Opaque)
   bound[binding] = true
   return binding
end

--- Whether what Python was last told still holds.
function bindings.isCurrent(binding) return binding.isCurrent ~= nil and binding.isCurrent() end

--- What Python needs to know about the module.
function bindings.news(binding)
   local module = binding.module
   local news = { parts = setmetatable(layers.paths(module), Opaque), type = layers.typeOf(module) }
   news.weights, binding.willBeCurrent = layers.weights(module)
   news.takesSteps, news.holdsSteps = layers.takesSteps(module)
   return news
end

--- Python has acted on the news.
function bindings.settle(binding) binding.isCurrent = binding.willBeCurrent end

--- Call this after users' Lua code. An optimiser's next step must not go to memory that Lua has left.
function bindings.review()
   for binding in pairs(bound) do
      if not crossing.isKept(binding) then
         bound[binding] = nil
      elseif binding.isCurrent and select(2, pcall(binding.isCurrent)) == false then
         pcall(binding.rebind) -- a module that is half rebuilt is tried again at its next pass
      end
   end
end

--- The module as bytes, and the names of the classes in it.
function bindings.serialize(module)
   local names = {}
   for layer in pairs(layers.paths(module)) do
      names[torch.typename(layer)] = true
   end
   return torch.serialize(module), names
end

--- One of the classes that this session has not defined, if there is any.
function bindings.missingClass(names)
   for name in pairs(names) do
      if not classes.find(name) and not name:find('^cudnn%.') then return name end
   end
end

return bindings
