-- Routines that fill and copy. See `routines.lua`.

local ffi = require 'ffi'
local allocation = require 'threpl.fast.allocation'
local base = require 'threpl.fast.base'
local folds = require 'threpl.fast.folds'
local loops = require 'threpl.fast.loops'
local records = require 'threpl.records'
local types = require 'threpl.types'

local copies = {}

local bySlot, widths, LIMIT, HALF = records.bySlot, types.widths, loops.LIMIT, types.HALF

--- Larger blocks are left to Python, which spreads them over threads.
local BLOCK_LIMIT = 2 ^ 17

function copies.fill(code)
   if code == HALF then return nil end
   local map = loops.map('value', {}, {'value'})
   return function(x, value)
      local count = x._count
      local start = value == 0 and 1 / value > 0 and count <= BLOCK_LIMIT and base.block(x)
      if start then
         ffi.fill(start, count * widths[code])
         return x
      end
      return count >= 1 and count <= LIMIT and base.fits(value, code) and map(x, count, value)
   end
end

--- Whether every element of one type is stored in another as the core would store it.
local function isConvertible(to, from)
   -- Elements pass through a Lua number, which cannot hold every Long. Storing the 64-bit integer
   -- itself is no way out: into a float, LuaJIT compiles that to code that crashes.
   if from == types.LONG then return to == types.DOUBLE end
   -- The FFI wraps differently from the core when a float does not fit an integer.
   return from < HALF or to > HALF
end

local function converter(to, from)
   if to == HALF or from == HALF then return false end
   local map = loops.map('x', {'x'}, {}, base.reader(from))
   if isConvertible(to, from) then return map end
   local least, most = folds.min(from), folds.max(from)
   return function(x, count, source)
      return base.fits(least(source), to) and base.fits(most(source), to) and map(x, count, source)
   end
end

local converters = setmetatable({}, {__index = function(known, pair)
   known[pair] = converter(math.floor(pair / 10), pair % 10)
   return known[pair]
end})

local function copy(x, source)
   local count = x._count
   if count < 1 or count > BLOCK_LIMIT or source._count ~= count then return nil end
   if x._code == source._code and base.apart(x, source) then
      local columns = math.min(loops.rowLength(x), loops.rowLength(source))
      local to, at, down, step = loops.walk(x, columns)
      local from, start, sourceDown, sourceStep = loops.walk(source, columns)
      if step == 1 and sourceStep == 1 and (columns == count or columns >= 16) then
         local bytes = columns * widths[x._code]
         if columns == count then -- a loop of one turn would spoil the trace
            ffi.copy(to + at, from + start, bytes)
         else
            for row = 0, count / columns - 1 do
               ffi.copy(to + at + row * down, from + start + row * sourceDown, bytes)
            end
         end
         return x
      end
   end
   local convert = count <= LIMIT and converters[x._code * 10 + source._code]
   return convert and convert(x, count, source)
end

function copies.copy() return copy end

local function copyAs(code, x)
   local made = x._rank > 0 and x._extent <= bySlot[x._slot].size
      and allocation.new(code, x._rank, x._n1, x._n2, x._n3, x._n4)
   return made and copy(made, x)
end

function copies.clone(code)
   return function(x) return copyAs(code, x) end
end

function copies.contiguous(code)
   return function(x) return x._gaps ~= 0 and copyAs(code, x) end
end

function copies.convert(code)
   return function(x, name)
      local wanted = types.codes[name]
      return wanted and wanted ~= code and copyAs(wanted, x)
   end
end

local function filled(value)
   return function(code)
      local fill = copies.fill(code)
      return function(result, ...)
         result = allocation.result(result, code, base.shape(1, ...))
         return result and fill(result, value)
      end
   end
end
copies.zeros, copies.ones = filled(0), filled(1)

local RANGE = [[
   local block = ...
   return function(result, first, step)
      local to = block(result)
      for i = 0, result._count - 1 do to[i] = i * step + first end
      return result
   end]]

function copies.range(code)
   local count = loops.compile(RANGE, {}, base.block)
   return function(result, first, last, step)
      local size = math.floor((last - first) / step + 1)
      if result or not (base.fits(first, code) and base.fits(last, code)) then return nil end
      if code < types.FLOAT and (first % 1 ~= 0 or last % 1 ~= 0 or step % 1 ~= 0) then return nil end
      result = (last - first) / step >= 0 and math.abs(step) < 2 ^ 40 and allocation.new(code, base.shape(1, size))
      return result and count(result, first, step)
   end
end

return copies
