-- Random nests of containers and graphs, for test_shared_buffers.py and conversion/test_nests.py.
-- Each block keeps the sizes of a batch of rows.

require 'nngraph'

local networks = {}

local ROWS, WIDTH = 2, 3

local function chain(...)
   local net = nn.Sequential()
   for _, module in ipairs { ... } do
      net:add(module)
   end
   return net
end

local function pick(list) return list[torch.random(#list)] end

--- A Linear that may be followed in place, which is safe since its backward pass does not read its output.
local function leaf(inPlace)
   local follower = pick {
      function() return nn.ReLU(inPlace) end,
      function() return nn.ELU(0.5, inPlace) end,
      function() return nn.LeakyReLU(0.2, inPlace) end,
      function() return nn.HardTanh(-0.5, 0.5, inPlace) end,
      function() return nn.Dropout(0.3, false, inPlace) end,
      function() return nn.Tanh() end,
      function() return nn.CMul(WIDTH) end,
      function() return nn.BatchNormalization(WIDTH) end,
   }
   return chain(nn.Linear(WIDTH, WIDTH), follower())
end

local function filled(container, count, block)
   for _ = 1, count do
      container:add(block())
   end
   return container
end

local function copies(count) return filled(nn.ConcatTable(), count, nn.Identity) end

local function graph(count, block)
   local nodes = { nn.Identity()() }
   for i = 2, count + 1 do
      nodes[i] = block()(pick(nodes))
   end
   return nn.gModule({ nodes[1] }, { nn.CAddTable()(nodes) })
end

-- Each takes a number of branches, a maker of blocks, and whether to work in place.
local NESTS = {
   function(count, block) return filled(nn.Sequential(), count, block) end,
   function(count, block) return chain(filled(nn.Concat(2), count, block), nn.Linear(count * WIDTH, WIDTH)) end,
   function(count, block) return chain(filled(nn.DepthConcat(2), count, block), nn.Linear(count * WIDTH, WIDTH)) end,
   function(count, block) return chain(filled(nn.ConcatTable(), count, block), nn.CMulTable()) end,
   function(count, block, inPlace)
      -- An in-place sum gives all its branches one gradOutput, so none may end by working in place.
      local function branch() return chain(block(), nn.Linear(WIDTH, WIDTH)) end
      return chain(filled(nn.ConcatTable(), count, branch):add(nn.Identity()), nn.CAddTable(inPlace))
   end,
   function(count, block)
      return chain(nn.Replicate(count), filled(nn.Parallel(1, 2), count, block), nn.Linear(count * WIDTH, WIDTH))
   end,
   function(count, block) return chain(copies(count), filled(nn.ParallelTable(), count, block), nn.CAddTable()) end,
   function(count, block) return chain(copies(count), nn.MapTable(block()), nn.CAddTable()) end,
   function(count, block) -- branches that are given a table
      local function branch() return chain(nn.SelectTable(torch.random(count)), block()) end
      return chain(copies(count), filled(nn.ConcatTable(), count, branch), nn.CAddTable())
   end,
   function(_, block)
      return chain(nn.Reshape(1, ROWS, WIDTH, false), nn.Bottle(block()), nn.Reshape(ROWS, WIDTH, false))
   end,
   function(_, block) return nn.Decorator(block()) end,
   graph,
}

--- `make(inPlace)` gives the innermost blocks.
local function random(depth, inPlace, make)
   if depth == 0 then return (make or leaf)(inPlace) end
   return pick(NESTS)(torch.random(2, 3), function() return random(torch.random(depth) - 1, inPlace, make) end, inPlace)
end

networks.random, networks.leaf, networks.pick, networks.chain = random, leaf, pick, chain
networks.ROWS, networks.WIDTH = ROWS, WIDTH

-- These take in each branch's gradient before the next branch runs. The others leave them all to a later layer.
local TAKES_AT_ONCE =
   { ['nn.Concat'] = true, ['nn.DepthConcat'] = true, ['nn.ConcatTable'] = true, ['nn.Parallel'] = true }

--- The layer whose gradInput a module gives as its own.
local function entrance(module)
   local kind = torch.type(module)
   if kind == 'nn.Sequential' or kind == 'nn.Decorator' then return entrance(module:get(1)) end
   return module
end

--- Puts the gradInputs of each such container's branches on one storage, as shareGradInput does. Gives how many.
local function share(net)
   local shared = 0
   for _, container in ipairs(net:listModules()) do
      local storage = torch.Storage(1)
      for _, branch in ipairs(TAKES_AT_ONCE[torch.type(container)] and container.modules or {}) do
         local layer = entrance(branch)
         if torch.isTensor(layer.gradInput) and torch.type(layer) ~= 'nn.Identity' then
            layer.gradInput, shared = torch.Tensor(storage, 1, 0), shared + 1
         end
      end
   end
   return shared
end

local CALLS_BACKWARD =
   { ['nn.Sequential'] = true, ['nn.Concat'] = true, ['nn.DepthConcat'] = true, ['nn.ConcatTable'] = true }

--- Where each `backward` runs whole, a gradient is free again once the Linear before its layer has read it.
local function shareWithinChains(module, storage)
   if not CALLS_BACKWARD[torch.type(module)] then return end
   for i, child in ipairs(module.modules) do
      if torch.type(module) == 'nn.Sequential' and torch.type(module:get(i - 1)) == 'nn.Linear' then
         child.gradInput = torch.Tensor(storage, 1, 0)
      end
      shareWithinChains(child, storage)
   end
end

local PASSES = {
   backward = function(net, ...) net:backward(...) end,
   separately = function(net, ...)
      net:updateGradInput(...)
      net:accGradParameters(...)
   end,
}

--- Everything that two steps compute, as one vector.
local function results(net, pass, seed)
   local parts = {}
   local function keep(x) parts[#parts + 1] = x:clone():view(-1) end
   torch.manualSeed(seed)
   net:zeroGradParameters()
   for _ = 1, 2 do
      local input, gradOutput = torch.randn(ROWS, WIDTH), torch.randn(ROWS, WIDTH)
      keep(net:forward(input))
      pass(net, input, gradOutput)
      keep(net.gradInput)
   end
   for _, gradient in ipairs((select(2, net:parameters()))) do
      keep(gradient)
   end
   return torch.cat(parts)
end

--- Asserts that the network of a seed computes the same with and without sharing. Gives the number of shared buffers.
function networks.check(seed)
   local shared
   for name, pass in pairs(PASSES) do
      torch.manualSeed(seed)
      local plain = random(3, false)
      torch.manualSeed(seed)
      local thrifty = random(3, true)
      shared = share(thrifty)
      if name == 'backward' then shareWithinChains(thrifty, torch.Storage(1)) end
      local expected = results(plain, pass, seed)
      local gap = expected:dist(results(thrifty, pass, seed)) / expected:norm()
      assert(gap < 1e-12, ('seed %d, %s: off by %g in %s'):format(seed, name, gap, tostring(thrifty)))
   end
   return shared
end

return networks
