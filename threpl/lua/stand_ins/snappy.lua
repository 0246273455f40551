-- The lua-snappy rock: Snappy's raw format, on strings.

local service = require('threpl.call').service('encodings')

service.load_snappy()

local snappy = { compress = service.to_snappy, decompress = service.from_snappy, uncompress = service.from_snappy }
rawset(_G, 'snappy', snappy)

function snappy.validate_compressed_buffer(data) return (pcall(service.from_snappy, data)) end

return snappy
