-- hdf5.HDF5File(filename, [mode])
-- An open file, as `hdf5.open` gives it.

local expect = require 'threpl.expect'
local saving = require 'hdf5.saving'
local service = require('threpl.call').service('hdf5')

local hdf5 = _G.hdf5

local HDF5File = torch.class('hdf5.HDF5File')
saving.byName(HDF5File)

function HDF5File:__init(filename, mode)
   local root, path = service.open_file(expect.string(filename, 1, 'open'), mode and expect.string(mode, 2, 'open'))
   self._filename, self._rootGroup = path, hdf5.HDF5Group(root, path, '/')
end

--- The dataset or group at a path, such as '/train/x'. Call `all` or `partial` on it for the data.
function HDF5File:read(path) return self._rootGroup:read(path) end

--- Everything in the file, as nested tables of tensors.
function HDF5File:all() return self._rootGroup:all() end

--- Writes a tensor as a new dataset, or a table of them as a group. Missing groups are made.
function HDF5File:write(path, data, options) self._rootGroup:write(path, data, options) end

--- Like `write`, but adds rows to a dataset that exists. It must be chunked, as those that `append` makes are.
function HDF5File:append(path, data, options) self._rootGroup:append(path, data, options) end

--- The absolute path of the file.
function HDF5File:filename() return self._filename end

--- Closes the file, with its datasets and groups.
function HDF5File:close()
   self._rootGroup:close()
   if self._rootGroup._node then service.close_file(self._rootGroup._node) end
end

function HDF5File:__tostring__() return '[HDF5File: ' .. self._filename .. ']' end
