-- optim.Logger([filename], [timestamp])
-- Writes rows of numbers to a tab-separated file, and keeps each column in `symbols`.

require 'optim'

local Logger = torch.class('optim.Logger')

local function create(path)
   local paths = require 'paths'
   paths.mkdir(paths.dirname(path))
   local file, problem = io.open(path, 'w')
   return file or error('optim.Logger: cannot write ' .. problem)
end

function Logger:__init(filename, timestamp)
   self.symbols, self.names, self.idx, self.styles, self.columns = {}, {}, {}, {}, {}
   self.empty, self.showPlot, self.logscale, self.defaultStyle = true, true, false, '+'
   if not filename then
      print('<Logger> warning: no path provided, logging to std out')
      self.name, self.file = 'stdout', io.stdout
   elseif type(filename) == 'string' then
      self.path = timestamp and filename .. os.date('-%Y_%m_%d_%X') or filename
      self.name, self.epsfile, self.file = filename, filename .. '.eps', create(self.path)
   else
      error('optim.Logger: expected a file name, got ' .. torch.type(filename))
   end
end

local function expectTable(value, method)
   if type(value) ~= 'table' then
      error(('optim.Logger: %s expects a table, got %s'):format(method, torch.type(value)))
   end
end

local function writeRow(self, cells)
   local ok, problem = self.file:write(table.concat(cells, '\t'), #cells > 0 and '\t\n' or '\n')
   if ok then
      ok, problem = self.file:flush()
   end
   if problem and not ok then error(('optim.Logger: cannot write %s: %s'):format(self.name, problem)) end
end

--- Positions come first, in order, and then names in alphabetical order.
local function sortedKeys(row)
   local keys = {}
   for key in pairs(row) do
      keys[#keys + 1] = key
   end
   table.sort(keys, function(a, b)
      if type(a) == type(b) then return a < b end
      return type(a) == 'number'
   end)
   return keys
end

--- Names the columns and writes the header. Rows may then be lists.
function Logger:setNames(names)
   expectTable(names, 'setNames')
   self.names, self.nsymbols, self.columns, self.empty = names, #names, sortedKeys(names), false
   local header = {}
   for i, key in ipairs(self.columns) do
      header[i], self.idx[names[key]] = names[key], key
      self.symbols[key], self.styles[key] = {}, { self.defaultStyle }
   end
   writeRow(self, header)
   return self
end

--- Writes a row of numbers or strings, given as a list or by name. A first row names the columns.
function Logger:add(symbols)
   expectTable(symbols, 'add')
   local row = {}
   for key, value in pairs(symbols) do
      if type(value) ~= 'number' and type(value) ~= 'string' then
         error(
            ('optim.Logger: can only log numbers and strings, but %s is a %s'):format(tostring(key), torch.type(value))
         )
      end
      local column = (self.empty or self.symbols[key]) and key or self.idx[key]
      row[column or error('optim.Logger: there is no column ' .. tostring(key))] = value
   end
   if self.empty then
      local names = {}
      for key in pairs(row) do
         names[key] = key
      end
      self:setNames(names)
   end
   local cells = {}
   for i, key in ipairs(self.columns) do
      local value = row[key]
      cells[i] = type(value) == 'number' and ('%11.4e'):format(value) or value or ''
      self.symbols[key][#self.symbols[key] + 1] = value
   end
   writeRow(self, cells)
end

--- Gives each column a style of `gnuplot.plot`, such as '-', or a list of them.
function Logger:style(symbols)
   expectTable(symbols, 'style')
   for key, style in pairs(symbols) do
      if type(style) ~= 'string' and type(style) ~= 'table' then
         error('optim.Logger: a style should be a string or a table of strings, got ' .. torch.type(style))
      end
      self.styles[key] = type(style) == 'string' and { style } or style
   end
   return self
end

--- Sets whether plots have a logarithmic vertical axis.
function Logger:setlogscale(state) self.logscale = state end

--- Sets whether plots are shown as well as saved.
function Logger:display(state) self.showPlot = state end

--- Plots the named columns, or else all, and saves the plot under the log's name plus `.eps`.
function Logger:plot(...)
   local keys = { ... }
   for i, name in ipairs(keys) do
      keys[i] = self.idx[name] or error('optim.Logger: there is no column ' .. tostring(name))
   end
   require('optim.logplot')(self, keys[1] and keys or self.columns)
end
