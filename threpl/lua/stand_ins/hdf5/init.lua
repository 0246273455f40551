-- The `hdf5` package: tensors in HDF5 files, with the interface of torch-hdf5.
--
-- local file = hdf5.open('data.h5', 'r')
-- local x = file:read('/train/x'):all()
-- file:close()

local service = require('threpl.call').service('hdf5')

local hdf5 = { version = service.version() } -- fails if h5py is missing
rawset(_G, 'hdf5', hdf5)

require 'hdf5.DataSetOptions'
require 'hdf5.HDF5DataSet'
require 'hdf5.HDF5Group'
require 'hdf5.HDF5File'

--- hdf5.open(filename, [mode]): Opens a file. The mode is 'a' (the default: change it, or create it), 'r' (read),
--- 'r+' (change), 'w' (start afresh) or 'w-' (create it, unless it exists).
function hdf5.open(filename, mode) return hdf5.HDF5File(filename, mode) end
hdf5.HDF5File.open = hdf5.open

return hdf5
