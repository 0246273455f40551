-- Routines that draw from the session's generator, whose current block of outputs Lua can read.
-- See `routines.lua`, and `core/generator.py` for the layout.

local ffi = require 'ffi'
local allocation = require 'threpl.fast.allocation'
local base = require 'threpl.fast.base'
local loops = require 'threpl.fast.loops'
local runtime = require('threpl.call').service('runtime')
local types = require 'threpl.types'

local draws = {}

local WORDS, USED, WAITS, X, Y, RADIUS = 624, 0, 1, 2, 3, 4
local LIMIT = 256
local within, TAU = base.within, 2 * math.pi

local blockAddress, registersAddress = runtime.generator_addresses()
local outputs = ffi.cast('const uint32_t*', ffi.cast('intptr_t', blockAddress))
local registers = ffi.cast('double*', ffi.cast('intptr_t', registersAddress))

local function bits()
   if registers[USED] >= WORDS then runtime.refill() end
   local used = registers[USED]
   registers[USED] = used + 1
   return outputs[used]
end

local function unit() return bits() * 2 ^ -32 end

local function standard()
   if registers[WAITS] ~= 0 then
      registers[WAITS] = 0
      return registers[RADIUS] * math.sin(TAU * registers[X])
   end
   local x, y = unit(), unit()
   local radius = math.sqrt(-2 * math.log(1 - y))
   registers[WAITS], registers[X], registers[Y], registers[RADIUS] = 1, x, y, radius
   return radius * math.cos(TAU * x)
end

local function always() return true end

-- Each law has a test of its parameters, and a draw. Those of `real` laws take the tensor's type.
local LAWS = {
   bits = {always, bits},
   uniform = {always, function(low, high) return unit() * (high - low) + low end, real = true},
   normal = {
      function(_, deviation) return deviation > 0 end,
      function(mean, deviation) return standard() * deviation + mean end,
      real = true,
   },
   bernoulli = {function(p) return p >= 0 and p <= 1 end, function(p) return unit() <= p and 1 or 0 end},
   integers = {
      function(low, high) return within(low, -2 ^ 31, 2 ^ 31) and within(high, low, 2 ^ 31) end,
      function(low, high) return bits() % (high - low + 1) + low end,
   },
   integers_from_one = {function(high) return within(high, 1, 2 ^ 32) end, function(high) return bits() % high + 1 end},
}

for name, law in pairs(LAWS) do
   local accepts, draw = law[1], law[2]
   draws['draw_' .. name] = function()
      return function(generator, a, b) return generator == nil and accepts(a, b) and draw(a, b) end
   end
   draws['fill_' .. name] = function(code)
      if code < types.FLOAT and law.real then return nil end
      local map = loops.map(code < types.FLOAT and '0LL + draw(a, b)' or 'draw(a, b)', {}, {'draw', 'a', 'b'})
      local rounds = law.real and code == types.FLOAT
      return function(x, generator, a, b)
         if rounds then a, b = loops.round(a), loops.round(b) end
         return generator == nil and x._count >= 1 and x._count <= LIMIT and accepts(a, b)
            and map(x, x._count, draw, a, b)
      end
   end
end

local function sized(name)
   return function(code)
      local fill = draws['fill_' .. name](code)
      return function(result, generator, ...)
         result = allocation.result(result, code, base.shape(1, ...))
         return result and fill(result, generator, 0, 1)
      end
   end
end
draws.rand, draws.randn = sized('uniform'), sized('normal')

local SHUFFLE = [[
   local bits = ...
   return function(to, n)
      for i = 0, n - 1 do to[i] = i + 1 end
      for i = 0, n - 2 do
         local j = i + bits() % (n - i)
         to[i], to[j] = to[j], to[i]
      end
   end]]

function draws.randperm(code)
   local shuffle = loops.compile(SHUFFLE, {}, bits)
   return function(result, generator, n)
      if generator or not (within(n, 1, 4 * loops.LIMIT) and base.fits(n, code)) then return nil end
      result = allocation.result(result, code, 1, n, 1, 1, 1)
      local to = result and base.block(result)
      if to then shuffle(to, n) end
      return to and result
   end
end

--- One draw from a vector of weights, which is how text is sampled.
function draws.multinomial(code)
   local read = base[base.reader(code)]
   return function(result, generator, weights, n)
      local from = not (result or generator) and n == 1 and weights._rank == 1 and base.block(weights)
      if not from or weights._count > 4 * loops.LIMIT then return nil end
      local total, lowest = 0, 0
      for i = 0, weights._count - 1 do total, lowest = total + read(from, i), math.min(lowest, read(from, i)) end
      if not (total > 0 and total < math.huge and lowest == 0) then return nil end
      local drawn, chosen, reached = unit(), 1, read(from, 0)
      while chosen < weights._count and reached / total < drawn do
         chosen, reached = chosen + 1, reached + read(from, chosen)
      end
      result = allocation.new(types.LONG, 1, 1, 1, 1, 1)
      base.block(result)[0] = chosen
      return result
   end
end

return draws
