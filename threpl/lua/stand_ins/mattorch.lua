-- MATLAB files, with the dimensions reversed: an MxN matrix is an NxM tensor.

local service = require('threpl.call').service('array_files')

local mattorch = {}
rawset(_G, 'mattorch', mattorch)

--- mattorch.load(file): A table of the variables.
function mattorch.load(path)
   local variables, remarks = service.load_mat(path, true, false)
   for _, remark in ipairs(remarks) do
      print(remark)
   end
   return variables
end

--- mattorch.save(file, data): Saves a table of tensors, or one under the name x.
function mattorch.save(path, data) service.save_mat(path, torch.isTensor(data) and { x = data } or data, true, false) end

return mattorch
