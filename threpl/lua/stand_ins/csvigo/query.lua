-- The function that `csvigo.load` gives in the mode 'query'.

local columns = require 'csvigo.columns'

local HELP = [[
query(), query('all')                     the whole table
query('vars')                             the names of the columns
query('union', {age = 30, id = {1, 2}})   the rows that meet any of the conditions
query('inter', {age = 30, id = {1, 2}})   the rows that meet all of them]]

--- For each value in a column, the rows that have it.
local function invert(values)
   local index = {}
   for row, value in ipairs(values) do
      index[value] = index[value] or {}
      table.insert(index[value], row)
   end
   return index
end

--- The rows, in order, that meet one of the conditions, or all of them.
local function matching(indexes, conditions, needsAll)
   local scores, total = {}, 0
   for name, wanted in pairs(conditions) do
      local index, met = indexes[name], {}
      for _, value in ipairs(type(wanted) == 'table' and wanted or { wanted }) do
         for _, row in ipairs(index[tostring(value)] or {}) do
            met[row] = true
         end
      end
      for row in pairs(met) do
         scores[row] = (scores[row] or 0) + 1
      end
      total = total + 1
   end
   local chosen = {}
   for row, score in pairs(scores) do
      if score == total or not needsAll then chosen[#chosen + 1] = row end
   end
   table.sort(chosen)
   return chosen
end

return function(tidy, order)
   local indexes = setmetatable({}, {
      __index = function(known, name)
         known[name] = invert(columns.named(tidy, name))
         return known[name]
      end,
   })

   return function(kind, conditions)
      if type(kind) == 'table' then
         kind, conditions = kind.query, kind.vars
      end
      if kind == nil or kind == 'all' then return tidy end
      if kind == 'help' then return print(HELP) end
      if kind == 'vars' then
         local names = {}
         for i, name in ipairs(order) do
            names[i] = name
         end
         return names
      end
      if kind ~= 'union' and kind ~= 'inter' or type(conditions) ~= 'table' then error('expected one of:\n' .. HELP) end
      local chosen, subset = matching(indexes, conditions, kind == 'inter'), {}
      for name, values in pairs(tidy) do
         subset[name] = {}
         for i, row in ipairs(chosen) do
            subset[name][i] = values[row]
         end
      end
      return subset
   end
end
