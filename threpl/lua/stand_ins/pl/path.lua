-- Penlight's `path`: questions about files, and work on their names.

local lfs = require 'lfs'
local loader = require 'threpl.loader'
local utils = require 'pl.utils'
local service = require('threpl.call').service('penlight')

local text = utils.assert_string

local path = {
   sep = '/',
   dirsep = ':',
   is_windows = utils.is_windows,
   tmpname = os.tmpname,
   attrib = lfs.attributes,
   link_attrib = lfs.symlinkattributes,
   dir = lfs.dir,
   mkdir = lfs.mkdir,
   rmdir = lfs.rmdir,
   chdir = lfs.chdir,
   currentdir = lfs.currentdir,
}

--- The path itself if it exists, else false.
function path.exists(name) return lfs.attributes(text(1, name), 'mode') ~= nil and name end

--- Whether the path is a folder.
function path.isdir(name) return lfs.attributes(text(1, name), 'mode') == 'directory' end

--- Whether the path is a regular file.
function path.isfile(name) return lfs.attributes(text(1, name), 'mode') == 'file' end

--- Whether the path is a symbolic link.
function path.islink(name) return lfs.symlinkattributes(text(1, name), 'mode') == 'link' end

local function reader(attribute)
   return function(name) return lfs.attributes(text(1, name), attribute) end
end

--- A file's size in bytes.
path.getsize = reader('size')

--- When a file was last read, in seconds since 1970.
path.getatime = reader('access')

--- When a file was last written, in seconds since 1970.
path.getmtime = reader('modification')

--- When a file's status last changed, in seconds since 1970.
path.getctime = reader('change')

--- Whether a path starts at the root.
function path.isabs(name) return text(1, name):sub(1, 1) == '/' end

--- What comes before and after the last slash.
function path.splitpath(name)
   local folder, file = text(1, name):match('^(.*)/(.*)')
   return folder or '', file or name
end

--- A path without its extension, and the extension with its dot.
function path.splitext(name)
   local stem, extension = text(1, name):match('^(.*)(%.[^/]*)$')
   return stem or name, extension or ''
end

--- What comes before the last slash.
function path.dirname(name) return (path.splitpath(name)) end

--- What comes after the last slash.
function path.basename(name) return select(2, path.splitpath(name)) end

--- A path's extension with its dot, or ''.
function path.extension(name) return select(2, path.splitext(name)) end

--- Joins paths with slashes. An absolute one replaces those before it.
function path.join(...)
   local joined = ''
   for i = 1, math.max(select('#', ...), 1) do
      local part = text(i, (select(i, ...)))
      joined = path.isabs(part) and part or joined .. (joined:find('[^/]$') and '/' or '') .. part
   end
   return joined
end

--- The path as the system compares it, which is unchanged.
function path.normcase(name) return text(1, name) end

--- A path without doubled slashes, `.` and needless `..`.
function path.normpath(name) return service.normpath(text(1, name)) end

--- The absolute form of a path, taken from `start` or the current folder.
function path.abspath(name, start) return path.normpath(path.join(start or lfs.currentdir(), text(1, name))) end

--- The way from `start`, or the current folder, to a path.
function path.relpath(name, start) return service.relpath(path.abspath(name, start), path.abspath(start or '.')) end

--- A path with the home folder in the place of a leading `~`.
function path.expanduser(name) return service.expanduser(text(1, name)) end

--- The leading folders that two paths share.
function path.common_prefix(a, b)
   local shared = 0
   while shared < #text(1, a) and a:byte(shared + 1) == text(2, b):byte(shared + 1) do
      shared = shared + 1
   end
   local prefix, rest = a:sub(1, shared), a:sub(shared + 1) .. b:sub(shared + 1)
   if shared < math.min(#a, #b) then return prefix:find('/$') and prefix or path.dirname(prefix) end
   return rest:find('^/') and prefix or path.dirname(prefix)
end

--- The file of a module on the package paths, and whether it is Lua.
function path.package_path(module)
   local script = loader.search(text(1, module), package.path)
   local found = script or loader.search(module, package.cpath)
   if found then return found, script ~= nil end
   return utils.raise('cannot find module on path')
end

return path
