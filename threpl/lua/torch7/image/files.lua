-- Loading, saving and compression.

local image = require 'image'
local arguments = require 'image.arguments'
local call = require 'threpl.call'

local codecs, pictures = call.service('image_files'), call.service('kernels.image.pictures')

local TYPES = { byte = 'torch.ByteTensor', float = 'torch.FloatTensor', double = 'torch.DoubleTensor' }
local PLANES = { PNG = { 1, 2, 3, 4 }, JPG = { 1, 3 }, PPM = { 3 }, PGM = { 1 } } -- what each format can hold
local CODECS = { PNG = 'PNG', JPG = 'JPEG', PPM = 'PPM', PGM = 'PPM' }

local function withDepth(picture, depth)
   local planes = picture:size(1)
   if depth == 1 then
      -- As in Torch7, colour becomes HxW, while grey stays 1xHxW.
      return planes > 2 and image.rgb2y(picture)[1] or picture:narrow(1, 1, 1)
   elseif depth == 3 then
      return planes > 2 and picture:narrow(1, 1, 3) or picture:narrow(1, 1, 1):repeatTensor(3, 1, 1)
   end
   return picture
end

local function asType(samples, white, typeName)
   if typeName == TYPES.byte then return samples end
   return samples:type(typeName or torch.getdefaulttensortype()):mul(1 / white)
end

local function decode(name, source, depth, kind)
   local typeName = kind and TYPES[arguments.choice(name, kind, 'the tensor type', { 'byte', 'float', 'double' })]
   local samples, white, isCut = codecs.decode(source, kind == 'byte')
   if isCut then
      local what = type(source) == 'string' and source or 'a JPEG'
      io.stderr:write('Warning: ', what, ' ends too soon, so a part of the picture may be grey.\n')
   end
   return withDepth(asType(samples, white, typeName), depth)
end

local function fileName(name, value)
   return type(value) == 'string' and value or arguments.refuse(name, 'a file name', value)
end

--- Planes x height x width bytes. Fractions are cut off, not rounded.
local function toBytes(name, picture, format)
   local height, width = arguments.image(name, picture)
   local planes, allowed = picture:dim() == 3 and picture:size(1) or 1, table.concat(PLANES[format], ' or ')
   if planes > 4 or not allowed:find(planes) then
      arguments.refuse(name, ('an image of %s plane(s) for %s'):format(allowed, format), picture)
   end
   if picture:type() == TYPES.byte then return picture:contiguous():view(planes, height, width) end
   return torch.Tensor(planes, height, width):copy(picture):clamp(0, 1):mul(255):byte()
end

--- Reads a PNG, JPEG, PPM or PGM file; depth is 1 or 3, and tensortype is 'byte', 'float' or 'double'.
function image.load(filename, depth, tensortype) return decode('load', fileName('load', filename), depth, tensortype) end

--- Like `image.load`, from the contents of a file in a ByteTensor.
function image.decompress(tensor, depth, tensortype)
   if torch.type(tensor) ~= TYPES.byte then
      error('image.decompress: expected a torch.ByteTensor, got ' .. torch.type(tensor))
   end
   return decode('decompress', tensor, depth, tensortype)
end

local function measure(filename) return codecs.measure(fileName('getSize', filename)) end

--- The planes, height and width of an image file, as a LongTensor.
function image.getSize(filename) return torch.LongTensor { measure(filename) } end

image.supported_filetypes = {}
for format in pairs(PLANES) do
   local function save(filename, tensor)
      codecs.save(fileName('save', filename), toBytes('save', tensor, format), CODECS[format])
   end
   image['load' .. format], image['save' .. format], image['get' .. format .. 'size'] = image.load, save, measure
   local handlers = { loader = image.load, saver = save, sizer = measure }
   for _, suffix in ipairs { format, format == 'JPG' and 'JPEG' or nil } do
      image.supported_filetypes[suffix], image.supported_filetypes[suffix:lower()] = handlers, handlers
   end
end
image.decompressJPG, image.decompressPNG = image.decompress, image.decompress

--- Whether files with an extension such as 'png' can be read and written.
function image.is_supported(suffix) return image.supported_filetypes[suffix] ~= nil end

--- Writes an image in the format that the file's extension names: png, jpg, ppm or pgm.
function image.save(filename, tensor)
   local suffix = fileName('save', filename):match('%.(%w+)$') or ''
   local handlers = image.supported_filetypes[suffix] or image.supported_filetypes[suffix:lower()]
   if not handlers then
      error(('image.save: unknown image type: %s should end in .png, .jpg, .ppm or .pgm'):format(filename))
   end
   handlers.saver(filename, tensor)
end

--- The contents of a JPEG file, as a ByteTensor. The quality runs from 0 to 100, and is 75 by default.
function image.compressJPG(tensor, quality)
   return codecs.compress(toBytes('compressJPG', tensor, 'JPG'), CODECS.JPG, quality)
end

--- The contents of a PNG file, as a ByteTensor.
function image.compressPNG(tensor) return codecs.compress(toBytes('compressPNG', tensor, 'PNG'), CODECS.PNG) end

--- A 3x512x512 test picture.
function image.lena() return asType(pictures.scene(512, 512), 255) end

--- A 257x271 grey test picture.
function image.fabio() return withDepth(asType(pictures.scene(257, 271), 255), 1) end
