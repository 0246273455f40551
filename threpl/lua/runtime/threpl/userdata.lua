-- Userdata that stand for something in Python, such as a file or a generator.

local userdata = {}

local setClass = debug.setmetatable

--- The token that is sent in the place of each such userdata.
userdata.peers = setmetatable({}, { __mode = 'k' })

function userdata.new(class, peer)
   local object = newproxy(false)
   setClass(object, class)
   userdata.peers[object] = peer
   return object
end

return userdata
