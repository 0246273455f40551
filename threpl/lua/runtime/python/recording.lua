-- For `threpl --verify`: finds the models in a checkpoint, and tells Python what passes through each layer.

local torch = require 'torch'
local layers = require 'python.layers'
local printer = require 'torch.printer'

local recording = {}

--- The models in what a file holds, by the names that `--inspect` gives them. Criterions come in a second table.
function recording.models(root)
   local networks, criterions, seen = {}, {}, {}
   local function visit(value, name)
      if type(value) ~= 'table' or seen[value] then return end
      if layers.isLayer(value) then
         (layers.isCriterion(value) and criterions or networks)[name] = value
         return
      end
      seen[value] = true
      local keys = printer.sortedKeys(value)
      for _, key in ipairs(keys) do
         visit(rawget(value, key), (name == '' and '' or name .. '.') .. tostring(#keys == #value and key - 1 or key))
      end
   end
   visit(root, '')
   return networks, criterions
end

--- Switches to evaluation. The rnn rock keeps the steps that `backward` needs only while it is told that it trains.
function recording.evaluate(module)
   if module.evaluate then module:evaluate() end
   for layer in pairs(layers.paths(module)) do
      for _, class in ipairs { 'nn.AbstractRecurrent', 'nn.AbstractSequencer' } do
         if torch.isTypeOf(layer, class) then layer.train = true end
      end
   end
end

local PASSES = { forward = 'forward', updateOutput = 'forward', backward = 'backward', updateGradInput = 'backward' }

--- From now on calls `enter(pass, path, class, value)` and `leave(pass, value)` around each pass of each layer.
--- It changes the classes: a function in a layer's own fields would be copied into its clones.
function recording.start(module, enter, leave)
   local paths, busy, done = layers.paths(module), {}, {}

   local function finish(layer, pass, ...)
      busy[layer] = nil
      leave(pass, (...))
      return ...
   end

   local function recorded(method, pass)
      return function(layer, ...)
         if not paths[layer] or busy[layer] then return method(layer, ...) end
         busy[layer] = true
         local value = ({ ... })[pass == 'forward' and 1 or 2]
         if layers.isCriterion(layer) then value = pass == 'forward' and { ... } or 1 end
         enter(pass, table.concat(paths[layer], '.'), torch.type(layer), value)
         return finish(layer, pass, method(layer, ...))
      end
   end

   for layer in pairs(paths) do
      local class = torch.getmetatable(torch.typename(layer))
      for name, pass in pairs(done[class] and {} or PASSES) do
         class[name] = recorded(class[name], pass)
      end
      done[class] = true
   end
end

return recording
