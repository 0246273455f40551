-- The lbase64 rock. `decode` gives nil for a text that is not Base64.

local service = require('threpl.call').service('encodings')

local base64 = { encode = service.to_base64, decode = service.from_base64 }
rawset(_G, 'base64', base64)

return base64
