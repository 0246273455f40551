-- One call of each common operation and layer, at three sizes. Runs unchanged on Torch7 and on threpl.
-- Usage: th sweep.lua tiny|middle|large. Prints "group/name seconds checksum", as workloads.lua does.

require 'nn'
require 'image'
require 'optim'

local n = assert(({ tiny = 4, middle = 48, large = 400 })[arg[1]], 'usage: th sweep.lua tiny|middle|large')
torch.setdefaulttensortype('torch.FloatTensor')

local EXPRESSIONS = [[
a + b; a - 2; a * 3; a / 3; -a; a * b; a * v; torch.cmul(a, b); torch.cdiv(a, b); torch.add(a, 2, b); torch.pow(a, 2)
torch.pow(a, 1.5); torch.sqrt(a); torch.exp(a); torch.log(a); torch.abs(a); torch.sign(a); torch.floor(a); torch.round(a)
torch.clamp(a, 0.2, 0.8); torch.cmax(a, b); torch.cmin(a, 0.5); torch.fmod(a, 0.3); torch.atan2(a, b); torch.lerp(a, b, 0.3)
r:copy(a):addcdiv(b, a); r:copy(a:t()); r:copy(ints); a:double(); a:clone(); a:t():contiguous(); a:ne(b); a:eq(a):all()
a:sum(); a:sum(1); a:sum(2); a:mean(1); a:max(); a:max(1); a:min(2); a:prod(2); a:cumsum(2); a:std(); a:var(2); a:norm()
a:norm(2, 2); a:dist(b); a:dot(b); a:equal(b); a:median(2); a:sort(2); a:topk(2, 2, true, true); a:trace(); torch.histc(a, 10)
torch.renorm(a, 2, 1, 1); a:index(1, rows); a:index(2, rows); r:copy(a):indexAdd(1, rows, b) and r
r:copy(a):indexCopy(1, rows, b) and r
r:copy(a):indexFill(2, rows, 0) and r; a:gather(2, ints); r:zero():scatter(2, ints, 1)
a[mask]; r:copy(a):maskedFill(mask, 0) and r
r:copy(a):maskedCopy(mask, b); mask:nonzero(); torch.cat(a, b, 1); torch.cat({a, b, a}, 2); v:repeatTensor(n, 1)
torch.reshape(a, n * n); a:split(2, 2)[1]; a:chunk(2)[1]; a:permute(2, 1); a:unfold(2, 2, 2); v:view(1, n):expandAs(a)
a:view(n, 1, n):squeeze(); v[#v]; torch.diag(v); torch.tril(a); torch.eye(n); torch.zeros(n, n); torch.ones(#a); torch.range(1, n)
torch.linspace(0, 1, n); torch.Tensor(a:totable()); torch.ger(v, v); torch.addmm(a, a, b:t()); torch.addmv(v, a, v)
torch.bmm(a:view(2, n / 2, n), b:view(2, n, n / 2)); torch.inverse(spd); torch.potrf(spd); torch.gesv(b, spd); torch.symeig(spd)
torch.rand(n, n); torch.randn(n, n); torch.randperm(n); r:bernoulli(0.5); r:random(9); torch.multinomial(a, 1, true)
image.scale(pic, n + 5, n + 5); image.crop(pic, 0, 0, n - 1, n - 1); image.hflip(pic); image.rotate(pic, 0.2, 'bilinear')
image.translate(pic, 1, 1); image.rgb2yuv(pic); image.rgb2hsv(pic); image.convolve(pic, torch.ones(3, 3), 'same')
optim.sgd(objective, w, sgd); optim.adam(objective, w, adam); optim.rmsprop(objective, w, rmsprop)
]]

-- A layer, its input, and a criterion's target. Each call is a forward and a backward pass.
local LAYERS = [[
nn.Linear(n, n), a; nn.ReLU(), a; nn.LeakyReLU(0.2), a; nn.ELU(), a; nn.PReLU(), a; nn.Tanh(), a; nn.Sigmoid(), a
nn.SoftPlus(), a; nn.SoftMax(), a; nn.LogSoftMax(), a; nn.Dropout(), a; nn.BatchNormalization(n), a; nn.Normalize(2), a
nn.CMul(n), a; nn.Add(n), a; nn.Max(2), a; nn.Mean(2), a; nn.Narrow(2, 1, 2), a; nn.Replicate(3), a; nn.LookupTable(n, 16), ints
nn.CAddTable(), {a, b}; nn.CMulTable(), {a, b}; nn.JoinTable(2), {a, b}; nn.MM(), {a, b}; nn.CosineDistance(), {a, b}
nn.TemporalConvolution(n, n, 3), a; nn.TemporalMaxPooling(2), a; nn.SpatialConvolution(3, 8, 3, 3, 1, 1, 1, 1), pics
nn.SpatialConvolution(3, 8, 4, 4, 2, 2, 1, 1), pics; nn.SpatialFullConvolution(3, 4, 4, 4, 2, 2, 1, 1), pics
nn.SpatialBatchNormalization(3), pics; nn.SpatialMaxPooling(2, 2), pics; nn.SpatialMaxPooling(3, 3, 2, 2, 1, 1), pics
nn.SpatialAveragePooling(2, 2, 2, 2), pics; nn.SpatialUpSamplingNearest(2), pics; nn.SpatialReflectionPadding(1), pics
nn.SpatialZeroPadding(1), pics; nn.SpatialCrossMapLRN(3), pics; nn.MSECriterion(), a, b; nn.AbsCriterion(), a, b
nn.BCECriterion(), a, b; nn.SmoothL1Criterion(), a, b; nn.ClassNLLCriterion(), a, rows; nn.CrossEntropyCriterion(), a, rows
nn.DistKLDivCriterion(), a, b; nn.MultiMarginCriterion(), a, rows
]]

local function operands()
   torch.manualSeed(1)
   local x = { n = n, r = torch.Tensor(n, n), sgd = { momentum = 0.9 }, adam = {}, rmsprop = {} }
   x.a = torch.rand(n, n):mul(0.8):add(0.1)
   x.b = torch.rand(n, n):mul(0.8):add(0.1)
   x.pics = torch.rand(2, 3, n, n)
   local gradient = torch.rand(n * n)
   x.v = torch.rand(n)
   x.rows = torch.randperm(n):long()
   x.ints = torch.LongTensor(n, n):random(n)
   x.w = torch.rand(n * n)
   x.spd, x.mask, x.pic = x.a * x.a:t() + torch.eye(n) * n, x.a:gt(0.5), x.pics[1]
   function x.objective() return 0, gradient end
   return x
end

--- Runs `source` with fresh operands as its local variables.
local function bind(source)
   local names, values = {}, {}
   for name, value in pairs(operands()) do
      table.insert(names, name)
      table.insert(values, value)
   end
   return assert(loadstring(('local %s = ... %s'):format(table.concat(names, ', '), source)))(unpack(values))
end

local function digest(x)
   if type(x) == 'table' then return digest(x[1]) end
   return torch.isTensor(x) and x:double():abs():sum() or tonumber(x) or x and 1 or 0
end

local function time(name, call)
   collectgarbage()
   local checksum, count, best = digest(call()), 1, math.huge
   local function seconds()
      local timer = torch.Timer()
      for _ = 1, count do
         call()
      end
      return timer:time().real
   end
   while seconds() < 0.005 do
      count = count * 3
   end
   for _ = 1, 3 do
      best = math.min(best, seconds() / count)
   end
   io.write(('%s/%s %.9f %.8g\n'):format(arg[1], name:gsub('%s', ''), best, checksum))
end

for source in EXPRESSIONS:gmatch('[^;\n]+') do
   time(source, bind('return function() return (' .. source .. ') end'))
end
torch.setheaptracking(false) -- with it, Torch7 can fall into a full collection at every allocation
for source in LAYERS:gmatch('[^;\n]+') do
   local layer, input, target = bind('return ' .. source)
   local second = target or layer:forward(input):clone()
   time(source:match('^.*%)'), function()
      layer:forward(input, target)
      return layer:backward(input, second) and layer.output
   end)
end
