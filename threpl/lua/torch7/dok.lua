-- The `dok` package, for the functions with which old libraries read their arguments.

local xlua = require 'xlua'

local dok = { unpack = xlua.unpack, usage = xlua.usage }
rawset(_G, 'dok', dok)

--- Raises an error, with `domain` in angle brackets before the message.
function dok.error(message, domain) error((domain and '<' .. tostring(domain) .. '> ' or '') .. tostring(message)) end

--- The same as the global `help`.
function dok.help(...) return _G.help(...) end

return dok
