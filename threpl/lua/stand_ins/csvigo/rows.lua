-- Rows as they cross to and from Python: one string each, with a zero byte between the fields.

local rows = {}

local find, sub = string.find, string.sub

function rows.split(packed)
   local fields, count, start = {}, 0, 1
   repeat
      local stop = find(packed, '\0', start, true)
      count = count + 1
      fields[count], start = sub(packed, start, (stop or 0) - 1), stop and stop + 1
   until not stop
   return fields
end

--- The number of a table's entries, by its `__len` if it has one.
rows.count = _G.table.getn

--- A plain table as it is, and any other list as a plain table.
function rows.list(values, what)
   if torch.isTensor(values) or torch.isStorage(values) then return values:totable() end
   local isTable = type(values) == 'table'
   if isTable and rows.count(values) == #values then return values end
   if not isTable and (type(values) ~= 'userdata' or not rawget(debug.getmetatable(values) or {}, '__ipairs')) then
      error(string.format('%s must be a table or a tensor, but is a %s', what, torch.type(values)))
   end
   local copy = {}
   for i = 1, isTable and rows.count(values) or #values do
      copy[i] = values[i]
   end
   return copy
end

local function cell(value, blankNaN, row, column)
   local kind = type(value)
   if value == nil or blankNaN and value ~= value then return '' end
   if kind == 'number' or kind == 'boolean' then return tostring(value) end
   if kind == 'string' and not find(value, '\0', 1, true) then return value end
   local culprit = kind == 'string' and 'string with a zero byte' or torch.type(value)
   error(string.format('cannot write row %d: field %d is a %s', row, column, culprit))
end

--- A list of rows, packed. One with no fields is false.
function rows.pack(list, blankNaN)
   local packed = {}
   for i, row in ipairs(rows.list(list, 'the data')) do
      local fields = {}
      row = rows.list(row, 'row ' .. i)
      for j = 1, table.maxn(row) do
         fields[j] = cell(row[j], blankNaN, i, j)
      end
      if not fields[1] and next(row) then error('cannot write row ' .. i .. ': it has named fields') end
      packed[i] = fields[1] ~= nil and table.concat(fields, '\0')
   end
   return packed
end

--- A read-only list that splits each row when it is asked for, and so takes little more memory than the file.
function rows.lazy(packed, separator)
   local class = {}
   local view = setmetatable({}, class)

   local function step(_, i)
      if packed[i + 1] then return i + 1, rows.split(packed[i + 1]) end
   end

   function class.__index(_, i)
      if type(i) ~= 'number' then return nil end
      return rows.split(packed[i] or error(string.format('index out of bounds: %s of %d rows', i, #packed)))
   end
   function class.__newindex() error('attempt to update a read-only table') end
   function class.__len() return #packed end
   function class.__ipairs() return step, view, 0 end
   class.__pairs = class.__ipairs

   function class.__tostring()
      local lines, hidden = {}, #packed >= 30 and #packed - 20 or 0
      for i = 1, #packed - hidden do
         if hidden > 0 and i == 11 then lines[#lines + 1] = string.format('... %d more rows ...', hidden) end
         lines[#lines + 1] = table.concat(rows.split(packed[i > 10 and i + hidden or i]), separator)
      end
      return table.concat(lines, '\n')
   end

   return view
end

return rows
