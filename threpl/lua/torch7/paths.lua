-- The `paths` package: file names, folders, and running a file that lies beside another.

local call = require 'threpl.call'
local errors = require 'threpl.errors'
local expect = require 'threpl.expect'
local service, machine = call.service('paths'), call.service('machine')

local paths = {}
rawset(_G, 'paths', paths)

local function isWindows() return package.config:sub(1, 1) == '\\' end

-- Torch7 on Windows takes either kind of slash, and gives only forward ones.
local function slashed(path) return isWindows() and path:gsub('\\', '/') or path end

--- The user's home folder.
paths.home = os.getenv('HOME') or os.getenv('USERPROFILE') or '.'

--- Whether the path exists and is not a folder.
function paths.filep(path) return service.filep(path) end

--- Whether the path is a folder.
function paths.dirp(path) return service.dirp(path) end

--- The current folder.
function paths.cwd() return slashed(service.cwd()) end

--- Joins its arguments into an absolute path, without any `.` or `..`.
function paths.concat(...) return slashed(service.concat(...)) end

--- The names in a folder, `.` and `..` included, or nil if it cannot be read.
function paths.dir(folder) return service.dir(folder) end

--- Makes a folder and its parents. Gives true, or nil and the reason.
function paths.mkdir(folder) return service.mkdir(folder) end

--- Removes an empty folder. Gives true, or nil and the reason.
function paths.rmdir(folder) return service.rmdir(folder) end

--- Removes a file, or a folder with all that it holds. `confirmation` must be 'yes'.
function paths.rmall(path, confirmation)
   if confirmation ~= 'yes' then return nil, "missing second argument ('yes')" end
   return service.rmall(path)
end

--- An unused name for a file, which is removed at exit.
function paths.tmpname() return slashed(service.tmpname()) end

--- The names of the operating system, the host and the processor.
function paths.uname() return machine.uname() end

--- A true value on Windows.
function paths.is_win() return machine.uname():match('Windows') end

--- A true value on macOS.
function paths.is_mac() return machine.uname():match('Darwin') end

--- The folder of the running interpreter.
function paths.execdir() return machine.execdir() end

--- The path of the first of these programs that is on PATH, or nil.
function paths.findprogram(...) return machine.findprogram(...) end

--- Raises an error: the Windows registry is not available.
function paths.getregistryvalue() error('paths.getregistryvalue: threpl cannot read the Windows registry') end

--- The same as `require`.
function paths.require(name) return _G.require(name) end

--- The last part of a path, without the extension `suffix` if that is given.
function paths.basename(path, suffix)
   path = slashed(expect.string(path, 1, 'basename'))
   local name = path:match('^.*/([^/]+)/*$') or path:match('^[^/]*')
   local ending = '.' .. expect.string(suffix or '', 2, 'basename'):gsub('^%.', '')
   return #ending > 1 and name:sub(-#ending) == ending and name:sub(1, -#ending - 1) or name
end

--- A path without its last part.
function paths.dirname(path)
   path = slashed(expect.string(path, 1, 'dirname'))
   local parent = path:match('^(.*)/[^/]')
   if parent == '' or parent and isWindows() and parent:find('^%a:$') then return parent .. '/' end
   if parent then return parent end
   return path:find('^/') and path or '.'
end

--- What follows the last dot of a path, if there is one.
function paths.extname(path)
   local extension = expect.string(path, 1, 'extname'):match('^.*%.(.*)')
   if extension then return extension end
end

--- Iterates over `paths.dir(folder)`, keeping the names that a pattern or a function accepts.
function paths.files(folder, filter)
   local accepts = filter
   if type(filter) == 'string' then
      accepts = function(name) return name:find(filter) end
   elseif filter then
      expect.type('function', filter, 2, 'files')
   end
   local names, position = service.dir(expect.string(folder, 1, 'files')) or {}, 0
   return function()
      repeat
         position = position + 1
      until not (names[position] and accepts) or accepts(names[position])
      return names[position]
   end
end

--- Iterates over the names of the folders in a folder.
function paths.iterdirs(folder)
   return paths.files(
      folder,
      function(name) return name ~= '.' and name ~= '..' and service.dirp(folder .. '/' .. name) end
   )
end

--- Iterates over the names of the files in a folder.
function paths.iterfiles(folder)
   return paths.files(folder, function(name) return service.filep(folder .. '/' .. name) end)
end

--- The absolute path of the calling file, or of `name` beside it. A `depth` of 3 means that file's caller.
function paths.thisfile(name, depth)
   local frame = errors.userFrame(math.max((depth or 2) - 2, 0))
   local file = frame and frame.source:match('^@(.*)')
   if type(name) ~= 'string' then return file and slashed(service.concat(file)) end
   return file and slashed(service.concat(file, '..', name)) or name
end

--- Runs a Lua file whose path is relative to the calling file.
function paths.dofile(name, depth)
   local beside = paths.thisfile(expect.string(name, 1, 'dofile'), depth)
   -- `return paths.dofile(name)` leaves no frame of its file, and Torch7 then looks in the current folder.
   return dofile(not service.filep(beside) and service.filep(name) and name or beside)
end

return paths
