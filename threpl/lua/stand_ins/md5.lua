-- MD5 digests.

local digest = require('threpl.call').service('texts').md5

local md5 = {}

--- md5.sum(text): The 16 bytes of the digest.
function md5.sum(text) return digest(text) end

function md5.tohex(bytes)
   return (bytes:gsub('.', function(byte) return string.format('%02x', byte:byte()) end))
end

--- md5.sumhexa(text): The digest as 32 hexadecimal digits.
function md5.sumhexa(text) return md5.tohex(digest(text)) end

return md5
