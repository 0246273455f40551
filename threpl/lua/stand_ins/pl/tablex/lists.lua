-- The part of `tablex` that searches, cuts and fills lists.

local containers = require 'pl.containers'
local callable = require('pl.utils').function_arg

local as, checked, like, range = containers.as, containers.checked, containers.like, containers.range

local tablex = { _normalize_slice = range }

local function scan(list, value, from, to, step)
   for i = from, to, step do
      if list[i] == value then return i end
   end
   return nil
end

--- The first position of a value in a list, from `start` on.
function tablex.find(list, value, start) return scan(list, value, range(checked(1, list), start), #list, 1) end

--- The last position of a value in a list, up to `start`.
function tablex.rfind(list, value, start) return scan(list, value, range(checked(1, list), start or #list), 1, -1) end

--- Whether two lists agree, entry by entry, according to `same`.
function tablex.compare(a, b, same)
   if #checked(1, a) ~= #checked(2, b) then return false end
   same = callable(3, same or '==')
   for i = 1, #a do
      if not same(a[i], b[i]) then return false end
   end
   return true
end

--- Whether two lists have the same entries, in any order.
function tablex.compare_no_order(a, b, same)
   same = callable(3, same or '==')
   local unmatched = tablex.move({}, checked(2, b))
   for i = 1, #checked(1, a) do
      local j = 1
      while j <= #unmatched and not same(a[i], unmatched[j]) do
         j = j + 1
      end
      if j > #unmatched then return false end
      table.remove(unmatched, j)
   end
   return #unmatched == 0
end

--- A list of the entries at these keys.
function tablex.index_by(source, keys)
   local picked = {}
   for i = 1, #checked(2, keys) do
      picked[i] = checked(1, source)[keys[i]]
   end
   return like(source, picked, 'List')
end

--- A List of the numbers from `first` to `last`.
function tablex.range(first, last, step)
   if step == 0 and first ~= last then error('range: the step must not be zero') end
   local numbers = {}
   for number = first, last, first ~= last and step or 1 do
      numbers[#numbers + 1] = number
   end
   return as('List', numbers)
end

--- The part of a list from `first` to `last`, which count from the back if negative.
function tablex.sub(list, first, last)
   first, last = range(checked(1, list), first, last)
   local part = {}
   for i = first, last do
      part[#part + 1] = list[i]
   end
   return like(list, part, 'List')
end

local function copyRange(target, source, to, from, count)
   to, from = to or 1, from or 1
   count = math.min(count or math.huge, #checked(2, source) - from + 1)
   -- Backwards where the ranges overlap so that going forwards would overwrite what is still to be read.
   local isBackwards = rawequal(checked(1, target), source) and to > from
   for i = 0, count - 1 do
      local offset = isBackwards and count - 1 - i or i
      target[to + offset] = source[from + offset]
   end
   return to + math.max(count, 0)
end

--- Copies `count` entries of `source`, from position `from`, to position `to` of `target`.
function tablex.move(target, source, to, from, count)
   copyRange(target, source, to, from, count)
   return target
end

--- Like `tablex.move`, and removes whatever follows the copy.
function tablex.icopy(target, source, to, from, count)
   tablex.clear(target, copyRange(target, source, to, from, count))
   return target
end

--- Removes a list's entries from `start` on.
function tablex.clear(list, start)
   for i = #checked(1, list), start or 1, -1 do
      list[i] = nil
   end
end

--- Fills a range of a list with a value, or with what a function gives for each position.
function tablex.set(list, value, first, last)
   local behaviour = getmetatable(value)
   local isCallable = type(value) == 'function' or type(value) == 'table' and behaviour and behaviour.__call
   for i = first or 1, last or #checked(1, list) do
      if isCallable then
         list[i] = value(i)
      else
         list[i] = value
      end
   end
end

--- A list of `count` entries, filled as by `tablex.set`.
function tablex.new(count, value)
   local list = {}
   tablex.set(list, value, 1, count)
   return list
end

--- Inserts the entries of `values` into a list, at an optional position or else at the end.
function tablex.insertvalues(list, position, values)
   if values == nil then
      position, values = #checked(1, list) + 1, position
   end
   values = tablex.move({}, values)
   return tablex.move(tablex.move(list, list, position + #values, position), values, position)
end

--- Removes a range from a list.
function tablex.removevalues(list, first, last)
   first, last = range(checked(1, list), first, last)
   return first <= last and first <= #list and tablex.icopy(list, list, first, last + 1) or list
end

return tablex
