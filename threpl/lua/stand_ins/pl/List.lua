-- List([entries])
-- Penlight's list, with methods like Python's. Those that change the list also give it.

local class = require 'pl.class'
local like = require('pl.containers').like
local tablex = require 'pl.tablex'
local utils = require 'pl.utils'

local List = class(nil, nil, utils.stdmt.List)

List.new, List.push, List.concat = List, table.insert, table.concat
List.index, List.slice, List.chop, List.filter = tablex.find, tablex.sub, tablex.removevalues, tablex.filter

--- An iterator over a list, the characters of a string, or the lines of a file.
function List.iterate(source)
   if type(source) == 'function' then return source end
   if type(source) == 'string' then return source:gmatch('.') end
   if io.type(source) then return source:lines() end
   local position, length = 0, #source
   return function()
      position = position + 1
      if position <= length then return source[position] end
      return nil
   end
end
List.iter = List.iterate

-- A plain list is adopted, not copied.
function List._create(source) return type(source) == 'table' and #source > 0 and getmetatable(source) == nil and source end

function List:_init(source)
   if source and not rawequal(source, self) then
      for entry in List.iterate(source) do
         self[#self + 1] = entry
      end
   end
end

--- A List of the numbers from `first` (1 if left out) to `last`.
function List.range(first, last, step)
   if not last then
      first, last = 1, first
   end
   local slack = step and step % 1 ~= 0 and (step > 0 and 1e-10 or -1e-10) or 0 -- so that rounding keeps the end
   return tablex.range(first, last + slack, step)
end

--- A List of the pieces of a string between matches of a pattern.
function List.split(text, separator) return List(utils.split(text, separator)) end

local function chained(action)
   return function(self, ...)
      action(self, ...)
      return self
   end
end

--- Adds an entry at the end.
List.append = chained(function(self, entry) self[#self + 1] = entry end)

--- Adds an entry at the front.
List.put = chained(function(self, entry) table.insert(self, 1, entry) end)

--- Adds an entry at a position.
List.insert = chained(table.insert)

--- Removes the entry at a position.
List.remove = chained(table.remove)

--- Removes every entry.
List.clear = chained(tablex.clear)

--- Adds the entries of another list at the end.
function List:extend(other) return tablex.move(self, other, #self + 1) end

--- Inserts the entries of a sequence at a position.
function List:splice(position, entries) return tablex.insertvalues(self, position, List(List.iterate(entries))) end

--- Replaces a range by the entries of a sequence.
function List:slice_assign(first, last, entries)
   first, last = tablex._normalize_slice(self, first, last)
   return self:chop(first, last):splice(first, entries)
end

--- Removes the first entry that equals a value.
function List:remove_value(value)
   local position = self:index(value)
   return position and self:remove(position) or self
end

--- Removes and gives the entry at a position, by default the last.
function List:pop(position) return table.remove(self, position or #self) end
List.get = List.pop

--- Sorts the entries.
List.sort = chained(function(self, before) table.sort(self, before and utils.function_arg(1, before)) end)

--- Reverses the entries.
List.reverse = chained(function(self)
   for low = 1, #self / 2 do
      self[low], self[#self + 1 - low] = self[#self + 1 - low], self[low]
   end
end)

--- Replaces each entry by `f(entry)`.
List.transform = chained(function(self, f, ...) tablex.transform(f, self, ...) end)

--- A copy.
function List:clone() return self:slice() end

--- A sorted copy.
function List:sorted(before) return self:clone():sort(before) end

--- The number of entries.
function List:len() return #self end

--- Whether an entry equals this value.
function List:contains(value) return self:index(value) ~= nil end

--- How many entries equal this value.
function List:count(value) return #self:filter('==', value) end

--- The smallest and the largest entry.
function List:minmax() return tablex.reduce(math.min, self), tablex.reduce(math.max, self) end

--- The entries as one string.
function List:join(separator) return table.concat(utils.array_tostring(self), separator) end

--- A List of `f(entry)`.
function List:map(f, ...) return tablex.imap(f, self, ...) end

--- A List of `f(entry, entry of other)`.
function List:map2(f, other, ...) return like(self, tablex.imap2(f, self, other, ...)) end

--- A List of what the method of this name gives for each entry.
function List:mapm(name, ...) return tablex.map_named_method(name, self, ...) end

--- Calls `f` on each entry.
function List:foreach(f, ...) self:map(f, ...) end

--- Calls the method of this name on each entry.
function List:foreachm(name, ...) self:mapm(name, ...) end

--- Folds the entries from the left.
function List:reduce(f) return tablex.reduce(f, self) end

--- A table from each result of `f(entry)` to a List of the entries that gave it.
function List:partition(f, ...)
   local groups, classify = {}, utils.function_arg(1, f)
   for _, entry in ipairs(self) do
      local key = classify(entry, ...)
      if key == nil then key = '<nil>' end
      groups[key] = (groups[key] or List()):append(entry)
   end
   return setmetatable(groups, utils.stdmt.MultiMap)
end

function List.__concat(a, b) return List.clone(a):extend(b) end
function List.__eq(a, b) return tablex.compare(a, b) end
function List:__tostring() return '{' .. self:join(',') .. '}' end

return List
