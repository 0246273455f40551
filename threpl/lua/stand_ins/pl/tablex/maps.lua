-- The part of `tablex` that copies, compares and combines tables by their keys.

local containers = require 'pl.containers'
local callable = require('pl.utils').function_arg

local as, checked, like = containers.as, containers.checked, containers.like

local tablex = {}

--- Copies every entry of `source` into `target`, and gives `target`.
function tablex.update(target, source)
   checked(1, target)
   for key, value in pairs(checked(2, source)) do
      target[key] = value
   end
   return target
end

--- A plain table with the same entries.
function tablex.copy(source) return tablex.update({}, checked(1, source)) end

local function duplicate(value, copies)
   if type(value) ~= 'table' then return value end
   if not copies[value] then
      local copy = {}
      copies[value] = copy
      for key, entry in pairs(value) do
         copy[duplicate(key, copies)] = duplicate(entry, copies)
      end
      setmetatable(copy, getmetatable(value) or nil)
   end
   return copies[value]
end

--- A copy of a table and of the tables in it, with their metatables. Tensors are shared.
function tablex.deepcopy(source) return duplicate(source, {}) end

--- Whether two values have the same contents, with numbers closer than `epsilon`. `ignoreEq` bypasses `__eq`.
function tablex.deepcompare(first, second, ignoreEq, epsilon)
   local met = {}
   local function same(a, b)
      if type(a) ~= type(b) then return false end
      if type(a) == 'number' and epsilon then return math.abs(a - b) < epsilon end
      if type(a) ~= 'table' or not ignoreEq and (getmetatable(a) or {}).__eq then return a == b end
      met[a] = met[a] or {}
      if met[a][b] then return true end
      met[a][b] = true
      for key in pairs(b) do
         if a[key] == nil then return false end
      end
      for key, value in pairs(a) do
         if not same(value, b[key]) then return false end
      end
      return true
   end
   return same(first, second)
end

--- A List of a table's keys.
function tablex.keys(source)
   local keys = {}
   for key in pairs(checked(1, source)) do
      keys[#keys + 1] = key
   end
   return as('List', keys)
end

--- A List of a table's values.
function tablex.values(source)
   local values = {}
   for _, value in pairs(checked(1, source)) do
      values[#values + 1] = value
   end
   return as('List', values)
end

--- The number of entries, whatever their keys.
function tablex.size(source)
   local count = 0
   for _ in pairs(checked(1, source)) do
      count = count + 1
   end
   return count
end

--- A Map from each entry of a list to its position, or to a list of them if it is repeated.
function tablex.index_map(list)
   local swap = function(position, value) return position, value end
   return as('Map', require('pl.tablex.functions').pairmap(swap, list))
end

--- A Set of the entries of a list.
function tablex.makeset(list) return require('pl.Set')(checked(1, list)) end

--- A Map from each entry of a list to how often it occurs. `same` may say which are alike.
function tablex.count_map(list, same)
   local counts, distinct = {}, {}
   same = same and callable(2, same)
   for i = 1, #checked(1, list) do
      local key = list[i]
      for _, earlier in ipairs(distinct) do
         if same(earlier, key) then
            key = earlier
            break
         end
      end
      if same and not counts[key] then distinct[#distinct + 1] = key end
      counts[key] = (counts[key] or 0) + 1
   end
   return as('Map', counts)
end

local function gather(result, source, other, isShared)
   for key, value in pairs(source) do
      if (rawget(other, key) ~= nil) == isShared then result[key] = value end
   end
   return result
end

--- The entries of both tables. The second wins.
function tablex.union(a, b) return like(a, tablex.update(tablex.copy(a), b), 'Map') end

--- The entries of the first table whose keys the second has too.
function tablex.intersection(a, b) return like(a, gather({}, checked(1, a), checked(2, b), true), 'Map') end

--- The union of two tables if `keepAll`, else their intersection.
function tablex.merge(a, b, keepAll) return (keepAll and tablex.union or tablex.intersection)(a, b) end

--- The entries of the first table whose keys the second lacks, and if `symmetric` the reverse too.
function tablex.difference(a, b, symmetric)
   local result = gather({}, checked(1, a), checked(2, b), false)
   return like(a, symmetric and gather(result, b, a, false) or result, 'Map')
end

--- The way to a value in nested tables, such as 'math.sin', leaving out the tables in `excluded`.
function tablex.search(root, wanted, excluded)
   local pending, met = { { checked(1, root) } }, { [root] = true }
   for _, skipped in pairs(excluded or {}) do
      met[skipped] = true
   end
   for _, place in ipairs(pending) do
      local way = place[2]
      for key, value in pairs(place[1]) do
         if value == wanted then return way and way .. tostring(key) or key end
         if type(value) == 'table' and not met[value] then
            local step = type(key) == 'string' and key .. '.' or '[' .. tostring(key) .. ']'
            met[value], pending[#pending + 1] = true, { value, (way or '') .. step }
         end
      end
   end
end

--- Iterates over a table in the order of its keys.
function tablex.sort(source, before)
   local nextKey = tablex.keys(source):sort(before):iter()
   return function()
      local key = nextKey()
      return key, source[key]
   end
end

--- Iterates over a table in the order of its values.
function tablex.sortv(source, before)
   before = callable(2, before or '<')
   return tablex.sort(source, function(a, b) return before(source[a], source[b]) end)
end

--- A view of a table that refuses assignments.
function tablex.readonly(source)
   local function refuse() error('Attempt to modify read-only table') end
   return setmetatable({}, { __index = source, __newindex = refuse, __metatable = false })
end

return tablex
