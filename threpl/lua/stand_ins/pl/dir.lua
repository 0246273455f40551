-- Penlight's `dir`: listing, walking, copying and removing folders.

local List = require 'pl.List'
local path = require 'pl.path'
local paths = require 'paths'
local utils = require 'pl.utils'
local service = require('threpl.call').service('penlight')

local dir = {}

local text = utils.assert_string
local WILDCARDS = { ['%*'] = '.*', ['%?'] = '.' }

local function checked(folder) return utils.assert_arg(1, folder or '.', 'string', path.isdir, 'not a directory') end

local function matcher(wildcard)
   local pattern = '^' .. utils.escape(text(2, wildcard)):gsub('%%.', WILDCARDS) .. '$'
   return function(name) return name:find(pattern) ~= nil end
end

--- The names in a folder, sorted into its subfolders, its regular files, and all but the subfolders.
local function survey(folder)
   local folders, files, others = List(), List(), List()
   local names, kinds = service.entries(folder)
   for i, name in ipairs(names) do
      table.insert(kinds[i] == 'folder' and folders or others, name)
      if kinds[i] == 'file' then table.insert(files, name) end
   end
   return folders, files, others
end

--- Whether a name matches a wildcard with `*` and `?`.
function dir.fnmatch(name, wildcard) return matcher(wildcard)(text(1, name)) end

--- A List of the names that match a wildcard.
function dir.filter(names, wildcard) return List():extend(names):filter(matcher(wildcard)) end

--- A List of the paths of a folder's files, or of those whose names match a wildcard.
function dir.getfiles(folder, wildcard)
   folder = checked(folder)
   local _, files = survey(folder)
   return files:filter(matcher(wildcard or '*')):map(utils.bind1(path.join, folder))
end

--- A List of the paths of a folder's subfolders.
function dir.getdirectories(folder)
   folder = checked(folder)
   return (survey(folder)):map(utils.bind1(path.join, folder))
end

--- `above` holds the real paths of the enclosing folders, so that a link to one of them is not followed.
local function enter(folder, above)
   local real = service.realpath(folder)
   return not above[real] and setmetatable({ [real] = true }, { __index = above })
end

local function visit(folder, isBottomUp, above)
   local here = enter(folder, above)
   if not here then return end
   local folders, _, others = survey(folder)
   local below = folders:clone()
   if not isBottomUp then coroutine.yield(folder, folders, others) end
   for i = #below, 1, -1 do
      visit(folder .. '/' .. below[i], isBottomUp, here)
   end
   if isBottomUp then coroutine.yield(folder, folders, others) end
end

--- Iterates over a tree, giving each folder's path with Lists of its subfolders and its files.
function dir.walk(root, isBottomUp)
   root = checked(root)
   return coroutine.wrap(function() visit(root, isBottomUp, {}) end)
end

local function descend(folder, above)
   local here = enter(folder .. '/', above)
   if not here then return end
   local names, kinds = service.entries(folder .. '/')
   for i, name in ipairs(names) do
      local entry = folder .. '/' .. name
      if kinds[i] ~= 'other' or path.exists(entry) then coroutine.yield(entry, kinds[i] == 'folder') end
      if kinds[i] == 'folder' then descend(entry, here) end
   end
end

--- Iterates over every path in a tree, with whether it is a folder.
function dir.dirtree(root)
   root = checked(root):gsub('/$', '')
   return coroutine.wrap(function() descend(root, {}) end)
end

--- A List of the files in a tree, or of those whose paths match a wildcard.
function dir.getallfiles(root, wildcard)
   local files, matches = List(), matcher(wildcard or '*')
   for entry, isFolder in dir.dirtree(root) do
      if not isFolder and matches(entry) then files:append(entry) end
   end
   return files
end

--- Makes a folder and its parents, unless it exists. Gives true, or nil and the reason.
function dir.makepath(folder)
   folder = path.abspath(folder)
   if path.isdir(folder) then return true end
   return paths.mkdir(folder)
end

--- Removes a folder with all that it holds.
function dir.rmtree(folder)
   if path.islink(checked(text(1, folder)):match('^(.-)/*$')) then return false, 'will not follow symlink' end
   return paths.rmall(folder, 'yes')
end

--- Copies a file to a path or into a folder, unless it exists there and `overwrite` is false.
function dir.copyfile(source, target, overwrite)
   if overwrite == false and path.exists(target) then return false, 'cannot overwrite destination' end
   return service.copyfile(text(1, source), text(2, target))
end

--- Moves a file to a path or into a folder.
function dir.movefile(source, target) return service.movefile(text(1, source), text(2, target)) end

--- Makes a tree's folders again elsewhere, and calls `transfer(old, new)` on each file.
--- Gives true with the folders and the files that failed.
function dir.clonetree(source, target, transfer)
   if not path.isdir(source) then return utils.raise('source is not a valid directory') end
   source, target = path.abspath(source), path.abspath(target)
   if source == target then return utils.raise('paths are the same') end
   if target:sub(1, #source + 1) == source .. '/' then
      return utils.raise('destination is a subdirectory of the source')
   end
   -- Penlight repeats, under the target, all of the source that the two paths do not share.
   local shared = math.max(#path.common_prefix(source, target), 1)
   local failedFolders, failedFiles = {}, {}
   for folder, _, files in dir.walk(source) do
      local copy = target .. folder:sub(shared)
      if not dir.makepath(copy) then table.insert(failedFolders, copy) end
      for _, name in ipairs(transfer and files or {}) do
         local new = path.join(copy, name)
         if not transfer(path.join(folder, name), new) then table.insert(failedFiles, new) end
      end
   end
   return true, failedFolders, failedFiles
end

return dir
