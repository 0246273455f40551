-- hdf5.HDF5Group()
-- A folder of datasets and groups in a file, as `file:read(path)` gives it.

local printer = require 'torch.printer'
local saving = require 'hdf5.saving'
local service = require('threpl.call').service('hdf5')

local hdf5, nodeOf = _G.hdf5, saving.nodeOf

local HDF5Group = torch.class('hdf5.HDF5Group')
saving.byName(HDF5Group)

local function pathOf(path)
   if type(path) == 'table' and pcall(table.concat, path) then path = table.concat(path, '/') end
   if type(path) ~= 'string' then error("expected a path such as '/train/x', got " .. torch.type(path)) end
   if path:find('\0', 1, true) then error('a path cannot have a zero byte') end
   return path
end

--- Adds to `entries` the path of each tensor and table in `data`, followed by the tensor or by false.
local function flatten(entries, path, data, ancestors)
   if not torch.isTensor(data) and (type(data) ~= 'table' or torch.typename(data)) then
      error(string.format('cannot write %s: expected a tensor or a table of them, got %s', path, torch.type(data)))
   end
   if ancestors[data] then error('cannot write ' .. path .. ': the table contains itself') end
   entries[#entries + 1] = path
   entries[#entries + 1] = torch.isTensor(data) and data
   if type(data) ~= 'table' then return entries end
   ancestors[data] = true
   for _, key in ipairs(printer.sortedKeys(data)) do
      local name = pathOf(type(key) == 'number' and tostring(key) or key)
      flatten(entries, path:gsub('/$', '') .. '/' .. name, data[key], ancestors)
   end
   ancestors[data] = nil
   return entries
end

local function store(group, path, data, options, appends)
   if options ~= nil and not torch.isTypeOf(options, 'hdf5.DataSetOptions') then
      error('expected hdf5.DataSetOptions as the third argument, got ' .. torch.type(options))
   end
   options = options or {}
   service.write(nodeOf(group), flatten({}, pathOf(path), data, {}), appends, options._chunking or {}, options._level)
end

function HDF5Group:__init(node, filename, path)
   self._node, self._filename, self._path = node, filename, path
end

-- Scripts list a group through this field.
function HDF5Group:__index__(key)
   if key ~= '_children' then return false end
   local children = {}
   for _, name in ipairs(service.names(nodeOf(self))) do
      children[name] = self:read(name)
   end
   return children, true
end

--- The dataset or group at a path below this group.
function HDF5Group:read(path)
   path = pathOf(path or '')
   -- Scripts call this for every sample, and opening a dataset anew would also empty its chunk cache.
   self._opened = self._opened or {}
   if not self._opened[path] then
      local node, wholePath, isGroup = service.child(nodeOf(self), path)
      self._opened[path] = (isGroup and hdf5.HDF5Group or hdf5.HDF5DataSet)(node, self._filename, wholePath)
   end
   return self._opened[path]
end

--- Everything in the group, as nested tables of tensors.
function HDF5Group:all() return service.read_all(nodeOf(self)) end

--- Writes a tensor as a new dataset, or a table of them as a group. Missing groups are made.
function HDF5Group:write(path, data, options) store(self, path, data, options, false) end

--- Like `write`, but adds rows to a dataset that exists. It must be chunked, as those that `append` makes are.
function HDF5Group:append(path, data, options) store(self, path, data, options, true) end

--- The group of this name, which is made if it is missing.
function HDF5Group:getOrCreateChild(name)
   self:write(name, {})
   return self:read(name)
end
HDF5Group.createChild = HDF5Group.getOrCreateChild

--- Optional: a group is closed with its file.
function HDF5Group:close() self._opened = nil end

function HDF5Group:__tostring__() return '[HDF5Group ' .. self._path .. ']' end
