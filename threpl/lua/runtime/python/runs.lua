-- The passes of `threpl.LuaModule`, whose backward may come long after its forward, in any order, and more than once.
--
-- A *run* is one forward; or, for a module that takes time steps, one sequence of them. While it is `live`, its state
-- lies in the module's own fields, and costs nothing. Only when something is about to overwrite those is it copied.

local torch = require 'torch'
local crossing = require 'python.crossing'
local layers = require 'python.layers'
local states = require 'python.states'

local runs = {}

local Run = {} -- a metatable makes a run cross by reference
local live = {}

local function capture(run)
   local lasting = {}
   for _, list in ipairs(run.module.parameters and { run.module:parameters() } or {}) do
      for _, x in pairs(list) do
         lasting[#lasting + 1] = x
      end
   end
   return states.capture({ run.module, run.steps }, lasting)
end

local function overlaps(run, module)
   if run.parts[module] then return true end
   for _, child in ipairs(type(module.modules) == 'table' and module.modules or {}) do
      if overlaps(run, child) then return true end
   end
   return false
end

--- Whether Lua code has taken or forgotten time steps behind the run's back, as far as the module's counters show.
local function isDisturbed(run)
   for name, count in pairs(run.counters) do
      if run.module[name] ~= count then return true end
   end
   return false
end

--- Call this before anything that changes the state of a module. It saves the runs that would lose theirs.
function runs.protect(module, except)
   for run in pairs(live) do
      if not crossing.isKept(run) then
         live[run] = nil
      elseif run ~= except and overlaps(run, module) then
         run.state = not isDisturbed(run) and capture(run) or nil
         live[run] = nil
      end
   end
end

local function numbersOf(module)
   local numbers = {}
   for name, value in pairs(module) do
      numbers[name] = type(value) == 'number' and value % 1 == 0 and value or nil
   end
   return numbers
end

--- Whether a time step taken now would belong to the run.
function runs.isOpen(run) return live[run] ~= nil and run.next == #run.steps and not run.spare and not isDisturbed(run) end

--- A run with no steps yet. `parts` has the layers of the module as its keys.
function runs.start(module, parts, takesSteps)
   return setmetatable({ module = module, parts = parts, takesSteps = takesSteps, steps = {}, counters = {} }, Run)
end

--- Adds a step to a run, and gives what the module's `forward` gives.
function runs.forward(run, ...)
   local module = run.module
   runs.protect(module, run)
   live[run] = nil -- in case of an error
   local before = run.takesSteps and numbersOf(module)
   local function finish(...)
      for name, count in pairs(before and numbersOf(module) or {}) do
         run.counters[name] = count ~= before[name] and count or nil
      end
      live[run], run.next = true, #run.steps
      if layers.isCriterion(module) then return (...) end -- some give the sum of their weights too
      return ...
   end
   run.steps[#run.steps + 1] = { n = select('#', ...), ... }
   return finish(module:forward(...))
end

local function step(run, gradOutput, keepsState)
   if keepsState and run.next == #run.steps then run.spare = capture(run) end
   local inputs = run.steps[run.next]
   local arguments, count = { unpack(inputs, 1, inputs.n) }, inputs.n
   if not layers.isCriterion(run.module) then
      count = count + 1
      arguments[count] = gradOutput
   end
   return run.module:backward(unpack(arguments, 1, count))
end

--- Readies a run for a backward from its last step, and gives whether that can still be done.
function runs.rewind(run)
   if run.next < #run.steps then
      live[run], run.state, run.spare, run.next = nil, run.spare, nil, #run.steps
   end
   return run.state ~= nil or live[run] ~= nil and not isDisturbed(run)
end

--- Goes back by one step, and gives gradInput. With `keepsState`, the run can be rewound afterwards.
function runs.backward(run, gradOutput, keepsState)
   local state = run.state
   if state then states.exchange(state) end
   local ok, result = pcall(step, run, gradOutput, keepsState)
   -- The tables of gradInput are about to change.
   if ok and state then result = layers.mapTensors(function(x) return x end, result) end
   if state then states.exchange(state) end
   run.next, run.counters = ok and run.next - 1 or 0, {}
   if run.next == 0 then
      live[run], run.state = nil, nil
   end
   if not ok then error(result, 0) end
   return result
end

function runs.convert(module, typeName)
   runs.protect(module)
   module:type(typeName)
end

--- Ends a sequence of time steps.
function runs.forget(module)
   runs.protect(module)
   if module.forget then return module:forget() end
   for _, child in ipairs(module.modules or {}) do
      runs.forget(child)
   end
end

--- Switches a module between training and evaluation.
function runs.setMode(module, parts, isTraining)
   if not torch.isTypeOf(module, 'nn.Module') then return end
   for part in pairs(parts) do
      if part.train ~= isTraining and not layers.isCriterion(part) then
         runs.protect(module)
         return module[isTraining and 'training' or 'evaluate'](module)
      end
   end
end

return runs
