-- Routines that draw from the session's generator, whose current block of outputs Lua can read.
-- `core/generator.py` has the layout.

local ffi = require 'ffi'
local base = require 'threpl.fast.base'
local generators = require('threpl.call').service('generators')
local types = require 'threpl.types'

local draws = {}

local WORDS, USED, WAITS, X, Y, RADIUS = 624, 0, 1, 2, 3, 4
local within, fits, TAU, NEXT = base.within, base.fits, 2 * math.pi, ffi.typeof('uint32_t (*)(intptr_t)')

local addresses = { generators.generator_addresses() }
local outputs, registers = ffi.cast('uint32_t*', addresses[1]), ffi.cast('double*', addresses[2])
local source = ffi.cast('intptr_t*', addresses[3])

local function refill(...) -- `call.lua` explains the varargs
   if source[0] == 0 then return (generators.refill()) end
   local nextOutput, state = ffi.cast(NEXT, source[0]), source[1]
   for i = 0, WORDS - 1 do
      outputs[i] = nextOutput(state)
   end
   registers[USED] = 0
end

local function bits()
   if registers[USED] >= WORDS then refill() end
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
   bits = { always, bits },
   uniform = { always, function(low, high) return unit() * (high - low) + low end, real = true },
   normal = {
      function(_, deviation) return deviation > 0 end,
      function(mean, deviation) return standard() * deviation + mean end,
      real = true,
   },
   bernoulli = { -- by arithmetic, since a branch would go either way
      function(p) return p >= 0 and p <= 1 end,
      function(p) return (math.min(math.max(math.floor(p * 2 ^ 32) + 1 - bits(), 0), 1)) end,
   },
   integers = {
      function(low, high) return within(low, -2 ^ 31, 2 ^ 31) and within(high, low, low + 2 ^ 32 - 1) end,
      function(low, high) return bits() % (high - low + 1) + low end,
   },
   integers_from_one = {
      function(high) return within(high, 1, 2 ^ 32) end,
      function(high) return bits() % high + 1 end,
   },
}

for name, law in pairs(LAWS) do
   local accepts, draw = law[1], law[2]
   draws['draw_' .. name] = function()
      return function(generator, a, b) return not generator and accepts(a, b) and draw(a, b) end
   end
   draws['fill_' .. name] = function(code, limit)
      return function(x, generator, a, b)
         if law.real then
            a, b = base.element(a, code), base.element(b, code)
         end
         local to = not generator
            and x._count <= limit
            and fits(a, code)
            and fits(b or 0, code)
            and accepts(a, b)
            and base.block(x)
         if not to then return nil end
         for i = 0, x._count - 1 do
            to[i] = draw(a, b)
         end
         return x
      end
   end
end

for name, law in pairs { rand = 'uniform', randn = 'normal' } do
   draws[name] = function(code, limit)
      local fill = base.own(draws['fill_' .. law])(code, limit)
      return function(result, generator, a, b, c, d, e, more)
         result = base.resize(result, code, false, base.sizes(1, a, b, c, d, e, more))
         return result and fill(result, generator, 0, 1)
      end
   end
end

function draws.randperm(code, limit)
   return function(result, generator, n)
      result = not generator and n <= limit and fits(n, code) and base.resize(result, code, false, base.sizes(1, n))
      local to = result and base.block(result)
      if not to then return nil end
      for i = 0, n - 1 do
         to[i] = i + 1
      end
      for i = 0, n - 2 do
         local j = i + bits() % (n - i)
         to[i], to[j] = to[j], to[i]
      end
      return result
   end
end

--- One draw from a vector of weights, which is how text is sampled.
function draws.multinomial(code, limit)
   return function(result, generator, weights, n)
      local from = not (result or generator) and n == 1 and weights._rank == 1 and base.block(weights)
      if not from or weights._count > limit then return nil end
      local total, lowest = 0, 0
      for i = 0, weights._count - 1 do
         total, lowest = total + base.read(from, i, code), math.min(lowest, base.read(from, i, code))
      end
      result = total > 0 and total < math.huge and lowest == 0 and base.resize(nil, types.LONG, false, base.sizes(1, 1))
      if not result then return nil end
      local drawn, chosen, reached, size = unit(), 1, from[0], weights._count
      while chosen < size and reached / total < drawn do
         chosen, reached = chosen + 1, reached + from[chosen]
      end
      base.block(result)[0] = chosen
      return result
   end
end

return draws
