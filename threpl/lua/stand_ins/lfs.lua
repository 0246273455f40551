-- The `lfs` package: LuaFileSystem's folders, links and file attributes.

local call = require 'threpl.call'
local expect = require 'threpl.expect'
local service = call.service('lfs')

local lfs = { _VERSION = 'LuaFileSystem 1.8.0' }
rawset(_G, 'lfs', lfs)

local function describe(path, request, follow)
   if type(request) ~= 'table' then return service.attributes(path, request, follow) end
   local attributes, problem, number = service.attributes(path, nil, follow)
   if not attributes then return nil, problem, number end
   for name, value in pairs(attributes) do
      request[name] = value
   end
   return request
end

--- A file's attributes, such as mode and size: all in a table, or the one that `request` names.
function lfs.attributes(path, request) return describe(path, request, true) end

--- Like `lfs.attributes`, but of a symbolic link itself, whose `target` it adds.
function lfs.symlinkattributes(path, request) return describe(path, request, false) end

--- Iterates over the names in a folder, `.` and `..` included.
function lfs.dir(path)
   local names, position, listing = service.dir(path), 0, {}
   function listing.close() names = nil end
   function listing.next()
      if not names then error('closed directory') end
      position = position + 1
      return names[position]
   end
   return listing.next, listing
end

--- The current folder.
function lfs.currentdir() return require('paths').cwd() end

--- Changes the current folder. Gives true, or nil and the reason.
function lfs.chdir(path) return service.chdir(path) end

--- Makes one folder. Gives true, or nil and the reason.
function lfs.mkdir(path) return service.mkdir(path) end

--- Removes an empty folder. Gives true, or nil and the reason.
function lfs.rmdir(path) return service.rmdir(path) end

--- Makes a hard link, or a symbolic one.
function lfs.link(old, new, symbolic) return service.link(old, new, symbolic) end

--- Sets the times of an existing file, by default to now.
function lfs.touch(path, access, modification) return service.touch(path, access, modification) end

--- Claims a folder by making `lockfile.lfs` in it. Gives a lock with a `free` method, or nil and the reason.
function lfs.lock_dir(path)
   local marker = require('paths').concat(expect.string(path, 1, 'lock_dir'), 'lockfile.lfs')
   local made, problem = service.link('lock', marker, true)
   if not made then return nil, problem end
   local function free()
      if made then os.remove(marker) end
      made = false
   end
   local lock = newproxy(true)
   getmetatable(lock).__index = { free = free }
   getmetatable(lock).__gc = require('threpl.finalizers').guard(free)
   return lock
end

return lfs
