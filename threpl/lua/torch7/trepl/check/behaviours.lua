-- What cannot be compared with the host number by number: draws, precision, and going on after an error.

local compare = require 'trepl.check.compare'

local behaviours = {}

-- A way of filling `x`, and the mean and the deviation that it must give.
local DRAWS = [[
x:uniform(1, 3) | 2 | 0.577
x:normal(1, 2) | 1 | 2
x:rand(x:size()) | 0.5 | 0.289
x:randn(x:size()) | 0 | 1
x:bernoulli(0.2) | 0.2 | 0.4
x:bernoulli(x:clone():fill(0.2)) | 0.2 | 0.4
x:random(1, 4) | 2.5 | 1.118
x:random():div(2 ^ 24) | 0.5 | 0.289
x:geometric(0.8) | 1.25 | 0.559
x:exponential(2) | 0.5 | 0.5
x:logNormal(0, 0.25) | 1.032 | 0.262
x:cauchy():sign() | 0 | 1
x:randperm(x:nElement()):div(x:nElement()) | 0.5 | 0.289
torch.multinomial(x.new{1, 3}, x:nElement(), true):cuda() | 1.75 | 0.433
local a, keep = torch.multinomialAliasSetup_(x.new{0.25, 0.75}) return x.multinomialAlias_(x, a, keep) | 1.75 | 0.433
nn.Dropout(0.2):cuda():forward(x:fill(1)) | 1 | 0.5
nn.SpatialDropout(0.5):cuda():forward(x:fill(1):view(-1, 1, 1)) | 0.5 | 0.5
nn.RReLU(0, 1):cuda():forward(x:fill(-1)) | -0.5 | 0.289
nn.WhiteNoise(1, 2):cuda():forward(x:zero()) | 1 | 2
]]

local function checkDraws(text, mean, deviation)
   local function draw()
      _G.cutorch.manualSeed(1)
      return compare.evaluate(text, { x = torch.CudaTensor(40000) })[1]:float()
   end
   local before = torch.getRNGState()
   local values = draw()
   if not values:equal(draw()) then return 'one seed gave other draws' end
   if not before:equal(torch.getRNGState()) then return "it moved the host's stream" end
   return compare.difference({ mean, deviation }, { values:mean(), values:std() }, 0.02, 'mean and deviation')
end

-- Each must be an error that names the cause, after which the device still works.
local ERRORS = [[
x:index(1, x.new{5}:cudaLong()) | out of range
x:index(1, x.new{2}:mul(-3)) | out of range
x:gather(1, x:clone():fill(9)) | Invalid index
x:scatter(2, x:cudaLong():zero(), 1) | Invalid index
x:indexAdd(1, x.new{0 / 0}, x:narrow(1, 1, 1):clone()) | out of range
nn.LookupTable(3, 2):cuda():forward(x.new{1, 2}:mul(2)) | out of range
nn.ClassNLLCriterion():cuda():forward(x, x.new{1, 5, 1}) | out of range
nn.ClassNLLCriterion():cuda():backward(x, x.new{1, 1, 1}:zero()) | out of range
nn.BCECriterion():cuda():forward(x:fill(2), x:clone():zero()) | between 0~1
torch.multinomial(x:zero(), 1) | invalid multinomial
x:add(x:float()) | use :cuda()
x.new(2 ^ 45) | memory
]]

local function checkError(text, phrase)
   local ok, problem = pcall(compare.evaluate, text, { x = torch.CudaTensor(3, 4):fill(0.5) })
   if ok then return 'it was no error' end
   if not tostring(problem):find(phrase, 1, true) then return 'the error was: ' .. tostring(problem) end
   return compare.difference(6, torch.CudaTensor(3):fill(2):sum(), 0, 'a sum afterwards')
end

--- With TF32, which keeps 10 bits of each factor, these would be a hundred times further off.
local function checkPrecision()
   torch.manualSeed(1)
   local a, layer = torch.randn(256, 256), _G.nn.SpatialConvolution(64, 64, 3, 3)
   local images = torch.randn(8, 64, 16, 16)
   return compare.difference(a * a, a:cuda() * a:cuda(), 2e-5, 'a product')
      or compare.difference(layer:forward(images), layer:clone():cuda():forward(images:cuda()), 2e-5, 'a convolution')
end

--- Calls `visit(title, check)` for each case. A check gives a difference in words, or nil.
function behaviours.each(visit)
   for _, case in ipairs(compare.cases(DRAWS)) do
      visit(case[1], function() return checkDraws(case[1], tonumber(case[2]), tonumber(case[3])) end)
   end
   visit('single precision', checkPrecision)
   for _, case in ipairs(compare.cases(ERRORS)) do
      visit(case[1], function() return checkError(case[1], case[2]) end)
   end
end

return behaviours
