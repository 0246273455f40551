-- The part of `tablex` that applies a function to entries. Further arguments are passed on to it.

local containers = require 'pl.containers'
local callable = require('pl.utils').function_arg

local checked, like = containers.checked, containers.like

local tablex = {}

local function eachPair(result, f, source, ...)
   for key, value in pairs(source) do
      result[key] = f(value, ...)
   end
   return result
end

--- A table of `f(value)` under the same keys.
function tablex.map(f, source, ...) return like(source, eachPair({}, callable(1, f), checked(2, source), ...)) end

--- Replaces each value of a table by `f(value)`.
function tablex.transform(f, source, ...) eachPair(source, callable(1, f), checked(2, source), ...) end

--- A List of `f(entry)`, with false for nil.
function tablex.imap(f, list, ...)
   local results, apply = {}, callable(1, f)
   for i = 1, #checked(2, list) do
      results[i] = apply(list[i], ...) or false
   end
   return like(list, results, 'List')
end

--- A List of what the method of this name gives for each entry.
function tablex.map_named_method(name, list, ...)
   local results = {}
   for i = 1, #checked(2, list) do
      local method = list[i][name] or error(('entry %d has no method %s'):format(i, name))
      results[i] = method(list[i], ...)
   end
   return like(list, results, 'List')
end

--- A table of `f(a[key], b[key])` for the keys of `a`.
function tablex.map2(f, a, b, ...)
   local results, apply = {}, callable(1, f)
   for key, value in pairs(checked(2, a)) do
      results[key] = apply(value, checked(3, b)[key], ...)
   end
   return like(a, results, 'List')
end

--- A list of `f(a[i], b[i])`, as long as the shorter of the two.
function tablex.imap2(f, a, b, ...)
   local results, apply = {}, callable(1, f)
   for i = 1, math.min(#checked(2, a), #checked(3, b)) do
      results[i] = apply(a[i], b[i], ...)
   end
   return results
end

--- A list of lists: the first entries of the arguments, then the second ones, and so on.
function tablex.zip(...)
   local lists, rows, length = { ... }, {}, nil
   for n, list in ipairs(lists) do
      length = math.min(length or math.huge, #checked(n, list))
   end
   for i = 1, length or 0 do
      rows[i] = {}
      for n, list in ipairs(lists) do
         rows[i][n] = list[i]
      end
   end
   return rows
end

--- A list of `f` of the first entries of some lists, then of the second ones, and so on.
function tablex.mapn(f, ...)
   local results, apply = {}, callable(1, f)
   for _, row in ipairs(tablex.zip(...)) do
      results[#results + 1] = apply(unpack(row))
   end
   return results
end

--- A table of `f(key, value)`, which gives a value and perhaps its key. Values of one key form a list.
function tablex.pairmap(f, source, ...)
   local results, apply = {}, callable(1, f)
   for oldKey, oldValue in pairs(checked(2, source)) do
      local value, key = apply(oldKey, oldValue, ...)
      local earlier = key and results[key]
      if type(earlier) == 'table' then
         earlier[#earlier + 1] = value
      else
         results[key or #results + 1] = earlier and { earlier, value } or value
      end
   end
   return results
end

--- Folds a list from the left, starting with `initial` if that is given.
function tablex.reduce(f, list, initial)
   local combine, total = callable(1, f), initial
   for i = 1, #checked(2, list) do
      if i == 1 and initial == nil then
         total = list[1]
      else
         total = combine(total, list[i])
      end
   end
   return total
end

--- Calls `f(value, key)` for each entry of a table.
function tablex.foreach(source, f, ...)
   local apply = callable(2, f)
   for key, value in pairs(checked(1, source)) do
      apply(value, key, ...)
   end
end

--- Calls `f(entry, position)` along a list.
function tablex.foreachi(list, f, ...)
   local apply = callable(2, f)
   for i = 1, #checked(1, list) do
      apply(list[i], i, ...)
   end
end

--- A List of the entries that `f(entry, extra)` accepts.
function tablex.filter(list, f, extra)
   local kept, accepts = {}, callable(2, f)
   for i = 1, #checked(1, list) do
      if accepts(list[i], extra) then kept[#kept + 1] = list[i] end
   end
   return like(list, kept, 'List')
end

--- The key of a value that `f(value, extra)` accepts, and what `f` gave.
function tablex.find_if(source, f, extra)
   local accepts = callable(2, f)
   for key, value in pairs(checked(1, source)) do
      local verdict = accepts(value, extra)
      if verdict then return key, verdict end
   end
   return nil
end

return tablex
