-- Constructors, resizing and copies.

local access = require 'threpl.fast.memory.access'
local handles = require('threpl.call').handles
local numbers = require 'threpl.fast.memory.numbers'
local op = require('threpl.call').operations.Tensor
local records = require 'threpl.records'
local results = require 'threpl.fast.memory.results'
local reuse = require 'threpl.fast.geometry.reuse'
local shapes = require 'threpl.fast.geometry.shapes'
local types = require 'threpl.types'

local allocation = {}

local resizeZeroed, parse = results.resizeZeroed, shapes.parse

function allocation.sized(code)
   return function(a, b, c, d, e, more) return resizeZeroed(nil, code, parse(1, a, b, c, d, e, more)) end
end

function allocation.resize(code)
   return function(x, a, b, c, d, e, more) return resizeZeroed(x, code, parse(1, a, b, c, d, e, more)) end
end

function allocation.resizeAs(code)
   return function(x, y) return resizeZeroed(x, code, shapes.of(y)) end
end

function allocation.storage(code)
   return function(_, size)
      local record = shapes.isWithin(size, 1, shapes.MAX_COUNT) and records.allocate(code, size)
      if not record then return nil end
      records.blank(record)
      return handles.makeStorage(record)
   end
end

local function copyAs(code, x, limit)
   return access.addressIfSmall(x, limit) and results.deliver(x, nil, code, shapes.of(x))
end

function allocation.clone(code, limit)
   return function(x) return copyAs(code, x, limit) end
end

function allocation.contiguous(code, limit)
   return function(x) return reuse.contiguous(x) or copyAs(code, x, limit) end
end

function allocation.convert(_, limit)
   return function(x, name)
      local unchanged = reuse.convert(x, name)
      if unchanged then return unchanged end
      local target = types.codes[name]
      return target and types.isReachable[target] and copyAs(target, x, limit)
   end
end

for name, value in pairs { zeros = 0, ones = 1 } do
   allocation[name] = function(code)
      return function(result, a, b, c, d, e, more)
         result = results.resize(result, code, parse(1, a, b, c, d, e, more))
         return result and op.fill(result, value)
      end
   end
end

local LONGEST_STEP = 2 ^ 40

function allocation.range(code, limit)
   local isFloat = types.isFloat[code]
   local function isPlain(first, last, step)
      if not (numbers.fits(first, code) and numbers.fits(last, code)) then return false end
      if not isFloat and first % 1 + last % 1 + step % 1 ~= 0 then return false end
      return (last - first) / step >= 0 and math.abs(step) < LONGEST_STEP
   end
   return function(given, first, last, step)
      local size = math.floor((last - first) / step + 1)
      if given or size > limit or not isPlain(first, last, step) then return nil end
      local result = results.resize(nil, code, parse(1, size))
      if not result then return nil end
      local to = access.elements(result)
      for i = 0, size - 1 do
         to[i] = i * step + first
      end
      return result
   end
end

return allocation
