-- Userdata that stand for something in Python, such as a file or a generator.

local objects = {}

local setClass = debug.setmetatable

--- The token that is sent in the place of each such userdata.
objects.peers = setmetatable({}, {__mode = 'k'})

function objects.new(class, peer)
   local object = newproxy(false)
   setClass(object, class)
   objects.peers[object] = peer
   return object
end

return objects
