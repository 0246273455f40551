-- Cases for test_nests.py, on the nests of ../nn/networks.lua.

local networks = ...
local chain, pick, ROWS, WIDTH = networks.chain, networks.pick, networks.ROWS, networks.WIDTH

local nests = {}

--- Blocks that may share their weights with an earlier one, or be frozen. Lua's gradients are right for these.
local function sound()
   local linears = {}
   return function(inPlace)
      local block, draw = networks.leaf(inPlace), torch.random(5)
      local linear = block:get(1)
      if draw == 1 then
         linear.accGradParameters = function() end
      elseif draw == 2 and linears[1] then
         linear:share(pick(linears), 'weight', 'bias', 'gradWeight', 'gradBias')
      else
         linears[#linears + 1] = linear
      end
      return block
   end
end

local RECKLESS = {
   function() return nn.ReLU(true) end,
   function() return nn.LeakyReLU(0.3, true) end,
   function() return nn.AddConstant(0.5, true) end,
   function() return nn.MulConstant(-0.7, true) end,
   function() return nn.Dropout(0.4, true, true) end,
   function() return nn.Dropout(0.4) end,
   function() return nn.Tanh() end,
   function() return nn.Linear(WIDTH, WIDTH) end,
   function() return nn.Identity() end,
   function() return nn.View(ROWS, WIDTH) end,
   function() return nn.Contiguous() end,
   function() return nn.Copy(nil, nil, true) end,
   function() return nn.Convert() end,
   function() return chain(nn.Replicate(1), nn.Squeeze(1)) end,
   function() return chain(nn.SplitTable(2), nn.MapTable(nn.View(ROWS, 1)), nn.JoinTable(2)) end,
   function() return chain(nn.ConcatTable():add(nn.Identity()):add(nn.Tanh()), nn.CAddTable(true)) end,
}

--- Blocks that work in place on whatever they are given, and modules that stand at several places.
local function reckless()
   local made = {}
   return function()
      made[#made + 1] = made[1] and torch.random(12) == 1 and pick(made) or pick(RECKLESS)()
      return made[#made]
   end
end

--- Saves a network and its input as `net.t7` and `case.t7`, the second with what Lua computes from them.
function nests.save(seed, isSound)
   torch.manualSeed(seed)
   local net = networks.random(isSound and 3 or 2, true, (isSound and sound or reckless)())
   net:evaluate()
   local case = { x = torch.randn(ROWS, WIDTH), dy = torch.randn(ROWS, WIDTH) }
   local weights, gradients = net:getParameters()
   torch.save('net.t7', net)
   local x = case.x:clone()
   case.y = net:forward(x):clone()
   if isSound then
      gradients:zero()
      case.dx = net:backward(x, case.dy:clone()):clone()
      weights:add(-0.1, gradients)
      torch.save('stepped.t7', net)
   end
   torch.save('case.t7', case)
end

return nests
