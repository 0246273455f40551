-- The `csvigo` package: reading and writing CSV files.

local arguments = require 'xlua.arguments'
local columns = require 'csvigo.columns'
local newQuery = require 'csvigo.query'
local rows = require 'csvigo.rows'
local service = require('threpl.call').service('csv_files')

local csvigo = {}
rawset(_G, 'csvigo', csvigo)

require 'csvigo.File'

local PATH = { arg = 'path', type = 'string', help = 'the file', req = true }
local SEPARATOR = { arg = 'separator', type = 'string', help = 'one character', default = ',' }
local VERBOSE = { arg = 'verbose', type = 'boolean', help = 'report each step', default = true }

local LOAD = {
   PATH,
   SEPARATOR,
   { arg = 'mode', type = 'string', help = 'tidy | raw | query | large', default = 'tidy' },
   { arg = 'header', type = 'boolean | string', help = 'whether the first row has the names', default = 'auto' },
   VERBOSE,
   { arg = 'skip', type = 'number', help = 'rows above the header, in the modes tidy and query', default = 0 },
   { arg = 'column_order', type = 'boolean', help = 'give the list of names first', default = false },
   { arg = 'encoding', type = 'string', help = "convert to UTF-8 from this, such as 'cp1252'" },
}

local SAVE = {
   PATH,
   { arg = 'data', type = 'table | function | userdata', help = 'rows, columns or a query', req = true },
   SEPARATOR,
   { arg = 'mode', type = 'string', help = 'tidy | raw | query | autodetect', default = 'autodetect' },
   { arg = 'header', type = 'boolean', help = 'write the names of the columns', default = true },
   VERBOSE,
   { arg = 'column_order', type = 'table', help = 'the columns to write' },
   { arg = 'nan_as_missing', type = 'boolean', help = 'write NaN as an empty field', default = false },
}

local function hasWord(list, word) return (' ' .. list .. ' '):find(' ' .. word .. ' ', 1, true) end

--- The checked arguments of a call, and a function that reports a step if they ask for that.
local function readArguments(name, definitions, ...)
   local options = arguments.read({ ... }, name, nil, definitions)
   for _, definition in ipairs(definitions) do
      local key, value = definition.arg, options[definition.arg]
      if value ~= nil and definition.type ~= 'boolean' and not hasWord(definition.type, type(value)) then
         error(string.format('%s: %s must be a %s, but is a %s', name, key, definition.type, type(value)))
      end
      if key == 'mode' and not (value:find('^%a+$') and hasWord(definition.help, value)) then
         error(string.format("%s: unknown mode '%s'. The modes are %s", name, value, definition.help))
      end
   end
   options.path = service.expand_home(options.path)
   return options, function(step)
      if options.verbose then print('<csv>', step) end
   end
end

--- csvigo.load(path): Reads a CSV file. Every value is a string. Call it with a table for the options:
--- csvigo.load{path=, separator=',', mode='tidy', header='auto', verbose=true, skip=0, column_order=false, encoding=}
--- The mode 'tidy' gives columns by name, 'raw' a list of rows, 'large' a read-only list that needs less memory,
--- and 'query' a function that selects rows.
function csvigo.load(...)
   local options, report = readArguments('csvigo.load', LOAD, ...)
   if options.skip < 0 or options.skip % 1 ~= 0 then error('csvigo.load: skip must be a whole number, 0 or more') end
   report('parsing file: ' .. options.path)
   local file = csvigo.File(options.path, 'r', options.separator, false, options.encoding)
   local all = file:readall(options.mode)
   local startsWithName = options.header == 'auto' and options.skip == 0 and service.starts_with_name(file.reader)
   file:close()
   if options.mode == 'raw' or options.mode == 'large' then
      report('parsing done')
      return all
   end
   report('tidying up entries')
   local tidy, order = columns.fromRows(all, options.skip, startsWithName or options.header, options.path)
   if options.mode == 'query' then
      report('generating reversed index for fast queries')
      report("returning query closure, type query('help') to get help")
      return newQuery(tidy, order)
   end
   report('returning tidy table')
   if options.column_order then return order, tidy end
   return tidy
end

local function modeOf(data)
   if type(data) == 'function' then return 'query' end
   return type(data) == 'table' and rows.count(data) == 0 and 'tidy' or 'raw'
end

--- csvigo.save(path, data): Writes a list of rows, a matrix, a table of columns, or a query. With options:
--- csvigo.save{path=, data=, separator=',', header=true, verbose=true, column_order=, nan_as_missing=false}
function csvigo.save(...)
   local options, report = readArguments('csvigo.save', SAVE, ...)
   local data, order, mode = options.data, options.column_order, modeOf(options.data)
   if options.mode ~= 'autodetect' and options.mode ~= mode and (mode ~= 'tidy' or next(data)) then
      error(string.format("csvigo.save: the mode is '%s', but the data has the form of '%s'", options.mode, mode))
   end
   report('writing to file: ' .. options.path)
   if mode == 'query' then
      report('generating tidy table')
      data, order = data('all'), order or data('vars')
      if type(data) ~= 'table' then error('csvigo.save: the function is not a query from csvigo.load') end
   end
   if mode ~= 'raw' then
      report('exporting tidy table to raw CSV')
      data = columns.toRows(data, order, options.header)
   end
   local first = mode ~= 'raw' and options.header and data[1] and data[1][1]
   service.save(options.path, rows.pack(data, options.nan_as_missing), options.separator, tonumber(first) and first)
   report('writing done')
end

return csvigo
