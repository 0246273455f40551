-- th's `print`: a tab after each plain value, and tables opened up.

local torch = require 'torch'
local paint = require 'trepl.colorize'

local printer = {depth = 5}

local COLOURS = {
   ['nil'] = 'Black', number = 'cyan', boolean = 'blue', string = 'none', ['function'] = 'magenta',
   userdata = 'red', cdata = 'red', table = 'green', thread = '_black',
}
local RANKS = {number = 1, string = 2, boolean = 3}

local function text(value) return tostring(_G.tostring(value)) end

--- A tensor or a storage in one line, or nil for anything else.
function printer.shape(value)
   if type(value) ~= 'userdata' then return nil end
   local name = (torch.typename(value) or ''):gsub('^torch%.', '')
   if torch.isStorage(value) then return name .. ' - size: ' .. value:size() end
   if not torch.isTensor(value) then return nil end
   if value:dim() == 0 then return name .. ' - empty' end
   return name .. ' - size: ' .. table.concat(value:size():totable(), 'x')
end

--- A value as it appears inside a table.
function printer.entry(value)
   if type(value) == 'string' then return paint.Black('"') .. paint.green(value) .. paint.Black('"') end
   return paint[COLOURS[type(value)]](printer.shape(value) or text(value))
end

--- Lua's own order changes from run to run.
function printer.sortedKeys(object)
   local keys, places = {}, {}
   for key in pairs(object) do
      keys[#keys + 1] = key
      places[key] = #keys
   end
   if #keys == #object and keys[#keys] == #keys then return keys end
   table.sort(keys, function(a, b)
      local rankA, rankB = RANKS[type(a)] or 4, RANKS[type(b)] or 4
      if rankA ~= rankB then return rankA < rankB end
      if rankA <= 2 then return a < b end
      return places[a] < places[b]
   end)
   return keys
end

--- Adds the lines of a table to `out`. `limit` is the most entries to show of each table.
function printer.table(out, object, level, limit)
   local margin = string.rep(' ', 4 * level)
   if next(object) == nil then
      out[#out + 1] = margin .. '{}\n'
      return
   end
   out[#out + 1] = margin .. '{\n'
   local keys = printer.sortedKeys(object)
   local skipped = limit and #keys > limit + 1 and #keys - limit or 0
   local head = skipped > 0 and math.ceil(limit / 2) or #keys
   local function add(key)
      local value, label = rawget(object, key), margin .. '  ' .. text(key) .. ' : '
      if type(value) ~= 'table' then
         out[#out + 1] = label .. printer.entry(value) .. '\n'
      elseif level + 1 >= printer.depth or next(value) == nil or limit and #out > 4 * limit then
         out[#out + 1] = label .. '{...}\n'
      else
         out[#out + 1] = label .. '\n'
         printer.table(out, value, level + 1, limit)
      end
   end
   for i = 1, head do add(keys[i]) end
   if skipped > 0 then out[#out + 1] = string.format('%s  ... %d more ...\n', margin, skipped) end
   for i = head + skipped + 1, #keys do add(keys[i]) end
   out[#out + 1] = margin .. '}\n'
end

--- Whether a value prints through `tostring`, on lines of its own.
function printer.printsItself(value)
   local kind, meta = type(value), getmetatable(value)
   return kind == 'userdata' or kind == 'cdata' or kind == 'table' and type(meta) == 'table' and meta.__tostring ~= nil
end

function printer.print(...)
   local count, values = select('#', ...), {...}
   for i = 1, count do
      local value = values[i]
      if printer.printsItself(value) then
         io.write(text(value) .. '\n')
      elseif type(value) == 'table' then
         local out = {}
         printer.table(out, value, 0)
         io.write(table.concat(out))
      else
         io.write(paint[COLOURS[type(value)]](text(value)) .. (i == count and '\t\n' or '\t'))
      end
   end
   io.flush()
end

return printer
