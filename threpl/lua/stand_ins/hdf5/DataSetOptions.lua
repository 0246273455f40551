-- hdf5.DataSetOptions()
-- How `write` lays a dataset out. Its methods can be chained.

local DataSetOptions = torch.class('hdf5.DataSetOptions')

local function isWhole(value, low, high)
   return type(value) == 'number' and value % 1 == 0 and value >= low and value <= high
end

--- Stores the data in chunks of these sizes, one for each dimension. This also allows `append`.
function DataSetOptions:setChunked(...)
   local sizes = { ... }
   for i = 1, math.max(select('#', ...), 1) do
      if not isWhole(sizes[i], 1, 2 ^ 53) then
         error('a chunk size must be a positive whole number, but got ' .. tostring(sizes[i]))
      end
   end
   self._chunking = sizes
   return self
end

--- Compresses the data with zlib, at a level from 0 to 9. The default is 6.
function DataSetOptions:setDeflate(level)
   if level ~= nil and not isWhole(level, 0, 9) then error('the level must be 0 to 9, but got ' .. tostring(level)) end
   self._level = level or 6
   return self
end

--- Forgets the settings.
function DataSetOptions:close()
   self._chunking, self._level = nil, nil
end

function DataSetOptions:__tostring__()
   return '[DataSetOptions: chunking=' .. (self._chunking and table.concat(self._chunking, 'x') or 'none') .. ']'
end
