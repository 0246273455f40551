-- The *tidy* form of a file: a table that maps each column's name to the list of its values.

local printer = require 'torch.printer'
local rows = require 'csvigo.rows'

local columns = {}

local function isBlank(row) return #row == 1 and not row[1]:find('%S') end

local function namesOf(first, header)
   if header == 'auto' then header = tonumber(first[1]) == nil end
   if header and header ~= 'false' then return first, true end
   local names = {}
   for i = 1, #first do
      names[i] = 'var_' .. i
   end
   return names, false
end

local function isEmpty(values, from)
   for i = from, #values do
      if values[i] ~= '' then return false end
   end
   return true
end

--- The values of each column, by position. Every list has an entry for every row, so that they stay in step.
local function gather(all, start, width, path)
   local lists, count, firstShort = {}, 0, nil
   for j = 1, width do
      lists[j] = {}
   end
   for i = start, #all do
      local row = all[i]
      if not isEmpty(row, width + 1) then
         error(
            string.format(
               '%s: row %d has %d fields, but the first has %d. Check the separator and the quotes, '
                  .. "pass skip=N to leave out lines above the header, or use mode='raw'",
               path,
               i,
               #row,
               width
            )
         )
      end
      if width == 1 or not isBlank(row) then
         count, firstShort = count + 1, firstShort or #row < width and i
         for j = 1, width do
            lists[j][count] = row[j] or ''
         end
      end
   end
   if firstShort then
      io.stderr:write(
         string.format(
            'Note: row %d of %s has %d of %d fields. Missing fields were read as empty.\n',
            firstShort,
            path,
            #all[firstShort],
            width
         )
      )
   end
   return lists
end

--- The tidy table of a file's rows, and its names in order.
function columns.fromRows(all, skip, header, path)
   local start = skip + 1
   while all[start] and isBlank(all[start]) do
      start = start + 1
   end
   local tidy, order = {}, {}
   if not all[start] then return tidy, order end
   local names, hasHeader = namesOf(all[start], header)
   local lists = gather(all, hasHeader and start + 1 or start, #names, path)
   for j, name in ipairs(names) do
      if name ~= '' or not isEmpty(lists[j], 1) then -- spreadsheets pad rows with empty fields
         if tidy[name] then
            error(
               string.format(
                  "%s: two columns are named '%s'. Pass skip=N to leave out lines above the header, "
                     .. "header=false if there is none, or use mode='raw'",
                  path,
                  name
               )
            )
         end
         tidy[name], order[#order + 1] = lists[j], name
      end
   end
   return tidy, order
end

function columns.named(tidy, name)
   return tidy[name]
      or error(
         string.format(
            "there is no column '%s'. The columns are: %s",
            tostring(name),
            table.concat(printer.sortedKeys(tidy), ', ')
         )
      )
end

function columns.toRows(tidy, order, header)
   order = order or printer.sortedKeys(tidy)
   local all, length = {}, nil
   for j, name in ipairs(order) do
      local values = rows.list(columns.named(tidy, name), "column '" .. tostring(name) .. "'")
      length = length or table.maxn(values)
      if table.maxn(values) ~= length then
         error(string.format("column '%s' has %d values, but '%s' has %d", name, table.maxn(values), order[1], length))
      end
      for i = 1, length do
         all[i] = all[i] or {}
         all[i][j] = values[i] == nil and '' or values[i]
      end
   end
   if header and order[1] then table.insert(all, 1, order) end
   return all
end

return columns
