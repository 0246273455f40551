-- What `--convert` asks of Lua.

local classes = require 'torch.classes'
local lookup = require 'trepl.lookup'
local sources = require 'trepl.sources'

local converting = {}

--- Adds a user's function to `found`, with the local functions that it calls.
local function gather(value, found)
   local info = type(value) == 'function' and not found[value] and lookup.definition(value)
   if not (info and info.isUsers) then return end
   found[value], found[#found + 1] = true, info
   for i = 1, debug.getinfo(value, 'u').nups do
      gather(select(2, debug.getupvalue(value, i)), found)
   end
end

local function byPlace(a, b)
   if a.source ~= b.source then return a.source < b.source end
   return a.linedefined < b.linedefined
end

--- The text of the methods that a user wrote for a class and for its ancestors.
function converting.sourceOf(name)
   local found, class = {}, classes.find(name)
   while class and not classes.isBundled(rawget(class, '__typename') or '') do
      for _, method in next, class do
         gather(method, found)
      end
      class = getmetatable(class)
   end
   table.sort(found, byPlace)
   local texts, last = {}, {}
   for _, info in ipairs(found) do
      local lines = sources.around(info.source, info.linedefined)
      local isShown = info.source == last.source and info.lastlinedefined <= last.lastlinedefined
      if lines[info.linedefined] and lines[info.lastlinedefined] and not isShown then
         texts[#texts + 1], last = table.concat(lines, '\n', info.linedefined, info.lastlinedefined), info
      end
   end
   return table.concat(texts, '\n\n')
end

--- Saves the network of a caffemodel, in Caffe's precision.
function converting.saveCaffe(caffemodel, path)
   torch.setdefaulttensortype('torch.FloatTensor')
   local net = _G.require('loadcaffe').load(caffemodel, caffemodel)
   net:evaluate()
   torch.save(path, net)
end

return converting
