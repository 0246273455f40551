-- The part of the graphicsmagick rock that loads, resizes and saves pictures.

local gm = { Image = require 'graphicsmagick.Image' }

--- gm.load(file, [type]): A picture as an RGB tensor of planes, of the type 'byte', 'double' or by default 'float'.
function gm.load(path, kind) return gm.Image(path):toTensor(kind or 'float', 'RGB', 'DHW') end

--- gm.save(file, tensor, [quality]): Saves a tensor of planes.
function gm.save(path, x, quality) gm.Image(x, nil, 'DHW'):save(path, quality) end

--- gm.info(file): The `width`, `height` and `format` of a picture.
function gm.info(path)
   local picture = gm.Image(path)
   local width, height = picture:size()
   return { width = width, height = height, format = picture:format() }
end

return gm
