-- MATLAB files, with tensors in MATLAB's own order of dimensions.

local service = require('threpl.call').service('array_files')

local matio = { use_lua_strings = false, compression = 1, ffi = { COMPRESSION_NONE = 0, COMPRESSION_ZLIB = 1 } }

--- matio.load(file, [name or names]): One variable, or a table of several or of all.
--- Text is a CharTensor, unless `matio.use_lua_strings`. An array of structs is `s[row][column]`.
function matio.load(path, wanted)
   local names = type(wanted) == 'table' and wanted or { wanted }
   local variables, remarks = service.load_mat(path, false, matio.use_lua_strings, unpack(names))
   for _, remark in ipairs(remarks) do
      print(remark)
   end
   if type(wanted) == 'string' then return variables[wanted] end
   return variables
end

--- matio.save(file, data): Saves a table of variables, or a tensor under the name x.
function matio.save(path, data)
   service.save_mat(path, torch.isTensor(data) and { x = data } or data, false, matio.compression ~= 0)
end

return matio
