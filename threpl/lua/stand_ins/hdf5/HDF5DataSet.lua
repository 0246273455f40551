-- hdf5.HDF5DataSet()
-- An array in a file, as `file:read(path)` gives it. Nothing is read until `all` or `partial`.

local saving = require 'hdf5.saving'
local service = require('threpl.call').service('hdf5')

local nodeOf = saving.nodeOf

local HDF5DataSet = torch.class('hdf5.HDF5DataSet')
saving.byName(HDF5DataSet)

function HDF5DataSet:__init(node, filename, path)
   self._node, self._filename, self._path = node, filename, path
end

--- The whole dataset as a tensor. Text comes as a string, or a table of them.
function HDF5DataSet:all() return service.read_all(nodeOf(self)) end

--- A part of the dataset, given {first, last} or one index for each dimension. No dimension is dropped.
function HDF5DataSet:partial(...)
   local ranges, bounds = { ... }, {}
   for i = 1, select('#', ...) do
      local range = type(ranges[i]) == 'table' and ranges[i] or { ranges[i], ranges[i] }
      bounds[2 * i - 1], bounds[2 * i] = tonumber(range[1]), tonumber(range[2])
      if not bounds[2 * i - 1] or not bounds[2 * i] then
         error(string.format("bad argument #%d to 'partial' (an index or {first, last} expected)", i))
      end
   end
   return service.read_part(nodeOf(self), unpack(bounds))
end

--- The sizes of the dataset, as a table.
function HDF5DataSet:dataspaceSize() return service.sizes(nodeOf(self)) end

--- The function that makes an empty tensor of the dataset's type.
function HDF5DataSet:getTensorFactory() return torch.factory(service.type_name(nodeOf(self))) end

--- Optional: a dataset is closed with its file.
function HDF5DataSet:close() end

function HDF5DataSet:__tostring__() return '[HDF5DataSet ' .. self._path .. ']' end
