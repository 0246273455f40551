-- Penlight's `file`: whole files at a time, under shorter names.

local dir, path, utils = require 'pl.dir', require 'pl.path', require 'pl.utils'

return {
   access_time = path.getatime,
   creation_time = path.getctime,
   modified_time = path.getmtime,
   copy = dir.copyfile,
   delete = os.remove,
   move = dir.movefile,
   read = utils.readfile,
   write = utils.writefile,
}
