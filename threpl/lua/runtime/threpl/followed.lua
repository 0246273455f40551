-- The tensors that other sessions may hold too. The handles note their changes here, for `sharing.lua` to publish.

local followed = {
   peers = setmetatable({}, { __mode = 'k' }), -- what stands for each in Python
   changed = {},
}

local peers, changed = followed.peers, followed.changed

--- For whenever a handle is given another geometry.
function followed.notice(x)
   if peers[x] then changed[x] = true end
end

return followed
