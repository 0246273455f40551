-- NumPy's files.

local service = require('threpl.call').service('array_files')

local npy4th = {}

--- npy4th.loadnpy(file): The tensor in an .npy file.
function npy4th.loadnpy(path) return service.load_numpy(path) end

--- npy4th.loadnpz(file): The tensors in an .npz file, by name.
function npy4th.loadnpz(path) return service.load_numpy(path) end

--- npy4th.savenpy(file, tensor, [mode]): Saves a tensor. The mode 'a' adds it to the rows that the file has.
function npy4th.savenpy(path, x, mode)
   if mode == 'a' and require('paths').filep(path) then x = service.load_numpy(path):cat(x, 1) end
   service.save_numpy(path, x)
end

return npy4th
