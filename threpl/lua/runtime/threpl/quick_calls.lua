-- On Lua 5.1, sends subscripts and questions about sizes straight to `bridge/services/runtime/quick_calls.py`.

local call = require 'threpl.call'
local finalizers = require 'threpl.finalizers'
local peers = require('threpl.userdata').peers
local types = require 'threpl.types'

local direct = call.service('quick_calls').functions()
local get, getAt, setAt, newTensor = direct.get, direct.get_at, direct.set_at, call.handles.tensor
local type, tonumber, exact = type, tonumber, require('threpl.quirks').exact

local function wrap(name, make)
   local quick = make(types.Tensor[types.DOUBLE][name])
   for _, class in ipairs(types.Tensor) do
      class[name] = quick
   end
end

--- Calls `f(a, [b,] i - 1, j - 1, ...)` if the table holds from one to three numbers, none below 1.
local function at(key, f, a, b)
   local count, i, j, k = #key, key[1], key[2], key[3]
   if count < 1 or count > 3 or type(i) ~= 'number' or i < 1 then return nil end
   if count > 1 and (type(j) ~= 'number' or j < 1) or count > 2 and (type(k) ~= 'number' or k < 1) then return nil end
   if b then
      if count == 2 then return f(a, b, i - 1, j - 1) end
      if count == 3 then return f(a, b, i - 1, j - 1, k - 1) end
      return f(a, b, i - 1)
   end
   if count == 2 then return f(a, i - 1, j - 1) end
   if count == 3 then return f(a, i - 1, j - 1, k - 1) end
   return f(a, i - 1)
end

wrap('__index__', function(slow)
   return function(x, key)
      local kind = type(key)
      if kind == 'string' then
         if not tonumber(key) then return false end
      elseif kind == 'number' then
         local element, row = get(peers[x], key)
         if element then
            return element, true
         elseif row then
            local view = newTensor(row)
            if finalizers.areWaiting then finalizers.catchUp() end
            return view, true
         end
      elseif kind == 'table' then
         local element = at(key, getAt, peers[x])
         if element then return element, true end
      end
      return slow(x, key)
   end
end)

wrap('__newindex__', function(slow)
   return function(x, key, value)
      if type(value) == 'number' then
         local kind, number = type(key), (value == 0 or value == 2 ^ 63) and exact(value) or value
         if kind == 'number' and key >= 1 and setAt(peers[x], number, key - 1) then return true end
         if kind == 'table' and at(key, setAt, peers[x], number) then return true end
      end
      return slow(x, key, value)
   end
end)

wrap('size', function(slow)
   local size = direct.size
   return function(x, dim) return type(dim) == 'number' and size(peers[x], dim) or slow(x, dim) end
end)

for name, ask in pairs { dim = direct.rank, nDimension = direct.rank, nElement = direct.count } do
   wrap(name, function(slow)
      return function(x) return ask(peers[x]) or slow(x) end
   end)
end
