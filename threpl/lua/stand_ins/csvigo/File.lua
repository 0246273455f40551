-- csvigo.File(path, [mode], [separator], [nanAsMissing], [encoding])
-- A CSV file, to be read ('r'), written ('w') or added to ('a') a row at a time.

local expect = require 'threpl.expect'
local rows = require 'csvigo.rows'
local service = require('threpl.call').service('csv_files')

local File = torch.class('csvigo.File')

local BATCH = 4096

local function half(file, name, verb)
   if file.closed then error('attempt to use a closed file') end
   return file[name] or error(string.format("cannot %s %s: its mode is '%s'", verb, file.filepath, file.mode))
end

local function fetch(file, count)
   local packed, notes = service.read_rows(half(file, 'reader', 'read'), count)
   for _, note in ipairs(notes) do
      io.stderr:write('Note: ', note, '\n')
   end
   return packed
end

function File:__init(path, mode, separator, nanAsMissing, encoding)
   self.filepath, self.mode = service.expand_home(expect.string(path, 1, 'File')), expect.string(mode or 'r', 2, 'File')
   self.separator, self.nan_as_missing = expect.string(separator or ',', 3, 'File'), nanAsMissing or false
   if self.mode:find('^rb?$') then
      self.reader = service.open_reader(self.filepath, self.separator, encoding)
   elseif self.mode:find('^[wa]%+?b?$') then
      service.format_rows({}, self.separator) -- a bad separator must not cost the old file
      local file, problem = io.open(self.filepath, self.mode)
      self.file = file or error(problem)
   else
      error("the mode must be 'r', 'w' or 'a', but is '" .. self.mode .. "'")
   end
end

--- The next row as a list of strings, or nil at the end.
function File:read()
   local packed = fetch(self, 1)[1]
   return packed and rows.split(packed)
end

--- The remaining rows. With the mode 'large', each is split only when it is used.
function File:readall(mode)
   local all = {}
   repeat
      local batch = fetch(self, BATCH)
      for _, packed in ipairs(batch) do
         all[#all + 1] = mode == 'large' and packed or rows.split(packed)
      end
   until #batch < BATCH
   return mode == 'large' and rows.lazy(all, self.separator) or all
end

--- The same as `readall('large')`.
function File:largereadall() return self:readall('large') end

--- Iterates over the remaining lines, as text.
function File:lines()
   return function() return service.read_line(half(self, 'reader', 'read')) end
end

--- Writes a list of strings and numbers as one row.
function File:write(row) self:writeall { rows.list(row, 'a row') } end

--- Writes a list of rows, or a matrix.
function File:writeall(list)
   local file = half(self, 'file', 'write')
   local ok, problem = file:write(service.format_rows(rows.pack(list, self.nan_as_missing), self.separator))
   return ok and true or error(self.filepath .. ': ' .. problem)
end

--- Closes the file.
function File:close()
   if self.closed then return end
   self.closed = true
   if self.reader then return service.close_reader(self.reader) end
   local ok, problem = self.file:close()
   if not ok then error(self.filepath .. ': ' .. problem) end
end
