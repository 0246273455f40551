-- What xlua adds to Lua's `string` and `table`.

local expect = require 'threpl.expect'

local find, sub = string.find, string.sub
local string, table = {}, {}

--- The pieces of a string between the matches of a pattern. An empty first or last piece is left out.
function string.split(text, pattern)
   text, pattern = expect.string(text, 1, 'split'), expect.string(pattern, 2, 'split')
   if sub(pattern, 1, 1) == '^' then pattern = '%' .. pattern end -- a separator, not an anchor
   local pieces, start = {}, 1
   while start <= #text do
      local first, last = find(text, pattern, start)
      if first and last < start then
         first, last = find(text, pattern, start + 1)
      end -- it matched nothing
      if not first then
         first, last = #text + 1, #text
      end
      if first > 1 then pieces[#pieces + 1] = sub(text, start, first - 1) end
      start = last + 1
   end
   return pieces
end

--- The value of an expression, such as 'nn.Linear'.
function string.tosymbol(expression)
   local chunk, problem = require('threpl.loader').loadstring('return ' .. expect.string(expression, 1, 'tosymbol'))
   return (chunk or error(problem))() or error('symbol "' .. expression .. '" does not exist')
end

--- A list without `length` entries from `start` on (both default to 1), and a list of those entries.
function table.splice(list, start, length)
   start = start or 1
   local kept, taken, last = {}, {}, start + (length or 1) - 1
   for position, entry in ipairs(expect.type('table', list, 1, 'splice')) do
      local part = position >= start and position <= last and taken or kept
      part[#part + 1] = entry
   end
   return kept, taken
end

--- A list without duplicates, in any order. `hash(entry)` tells which are alike; `merge(new, old)` joins two.
function table.prune(list, hash, merge)
   local survivors, pruned = {}, {}
   for _, entry in ipairs(expect.type('table', list, 1, 'prune')) do
      local key = entry
      if hash then key = hash(entry) end
      if merge and survivors[key] then entry = merge(entry, survivors[key]) end
      survivors[key] = entry
   end
   for _, entry in pairs(survivors) do
      pruned[#pruned + 1] = entry
   end
   return pruned
end

return { string = string, table = table }
