-- Routines that pick elements of a small tensor by a mask. See `routines.lua`.

local allocation = require 'threpl.fast.allocation'
local base = require 'threpl.fast.base'
local loops = require 'threpl.fast.loops'
local types = require 'threpl.types'

local masks = {}

local block = base.block

--- The elements of x and of its mask, and how many are chosen; or nil.
local function paired(x, mask)
   local from, flags, chosen, highest = block(x), block(mask), 0, 0
   if not (from and flags and base.apart(x, mask)) or mask._count ~= x._count or x._count > loops.LIMIT then
      return nil
   end
   for i = 0, x._count - 1 do chosen, highest = chosen + flags[i], math.max(highest, flags[i]) end
   return highest <= 1 and from, flags, chosen
end

local FILL = [[
   local paired = ...
   return function(x, mask, value)
      local to, flags = paired(x, mask)
      if not (to and fits(value, $code)) then return nil end
      for i = 0, x._count - 1 do
         if flags[i] == 1 then to[i] = value end
      end
      return x
   end]]

local SELECT = [[
   local paired, new, block = ...
   return function(res, x, mask)
      local from, flags, chosen = paired(x, mask)
      if res or not from or chosen == 0 then return nil end
      res = new($code, 1, chosen, 1, 1, 1)
      local to, i = block(res), 0
      for filled = 0, chosen - 1 do
         while flags[i] == 0 do i = i + 1 end
         to[filled], i = $read(from, i), i + 1
      end
      return res
   end]]

function masks.fill_masked(code)
   return code ~= types.HALF and loops.compile(FILL, {code = code}, paired)
end

function masks.select_masked(code)
   local parts = {code = code, read = base.copier(code)}
   return code ~= types.HALF and loops.compile(SELECT, parts, paired, allocation.new, block)
end

return masks
