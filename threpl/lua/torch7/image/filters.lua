-- Kernels, convolution, and the filters that are built on it.

local image = require 'image'
local arguments = require 'image.arguments'
local kernels = require('threpl.call').service('kernels.image.filters')

-- stylua: ignore
local PLANE_ARGUMENTS = {
   'size', 'sigma', 'amplitude', 'normalize', 'width', 'height', 'sigma_horz', 'sigma_vert', 'mean_horz', 'mean_vert',
   'tensor',
}

local function target(name, given, ...)
   local sizes = { ... }
   if given.tensor then
      if torch.isTensor(given.tensor) and given.tensor:dim() == #sizes then return given.tensor end
      arguments.refuse(name, ('a %dD tensor to fill'):format(#sizes), given.tensor)
   end
   for i, size in ipairs(sizes) do
      sizes[i] = arguments.count(name, size, 'the size')
   end
   return torch.Tensor(unpack(sizes))
end

local function planeKernel(name, sigma, ...)
   local given = arguments.named(PLANE_ARGUMENTS, ...)
   local size = given.size or 3
   local kernel = target(name, given, given.height or size, given.width or size)
   sigma = given.sigma or sigma
   kernels[name](
      kernel,
      given.amplitude or 1,
      given.sigma_horz or sigma,
      given.sigma_vert or sigma,
      given.mean_horz or 0.5,
      given.mean_vert or 0.5
   )
   return given.normalize and kernel:div(kernel:sum()) or kernel
end

--- image.gaussian([size], [sigma], [amplitude], [normalize], [width], [height], ...): A 2D Gaussian kernel.
function image.gaussian(...) return planeKernel('gaussian', 0.25, ...) end

--- A Laplacian of Gaussian kernel, with the arguments of `image.gaussian`.
function image.laplacian(...) return planeKernel('laplacian', 0.1, ...) end

--- image.gaussian1D([size], [sigma], [amplitude], [normalize], [mean], [tensor]): A 1D Gaussian kernel.
function image.gaussian1D(...)
   local given = arguments.named({ 'size', 'sigma', 'amplitude', 'normalize', 'mean', 'tensor' }, ...)
   local kernel = target('gaussian1D', given, given.size or 3)
   kernels.gaussian_1d(kernel, given.amplitude or 1, given.sigma or 0.25, given.mean or 0.5)
   return given.normalize and kernel:div(kernel:sum()) or kernel
end

--- A view of a rectangle in every plane.
local function window(whole, top, left, height, width)
   return whole:narrow(whole:dim() - 1, top, height):narrow(whole:dim(), left, width)
end

--- image.convolve([dst], src, kernel, ['valid'|'full'|'same']): Convolves each plane of an image.
function image.convolve(...)
   local dst, src, kernel, mode = arguments.destination(2, ...)
   local height, width = arguments.image('convolve', src)
   if not torch.isTensor(kernel) or kernel:dim() < 2 then arguments.refuse('convolve', 'a 2D or 3D kernel', kernel) end
   mode = arguments.choice('convolve', mode, 'mode', { 'valid', 'full', 'same' })
   local rows, columns = kernel:size(kernel:dim() - 1), kernel:size(kernel:dim())
   kernel = kernel:typeAs(src)
   if kernel:dim() < src:dim() then kernel = kernel:repeatTensor(src:size(1), 1, 1) end
   local result = arguments.deliver(dst, torch.conv2(src, kernel, mode == 'valid' and 'V' or 'F'))
   return mode == 'same' and window(result, math.ceil(rows / 2), math.ceil(columns / 2), height, width) or result
end

--- image.gaussianpyramid([dst], src, scales): A list of the image at each scale, blurred in between.
function image.gaussianpyramid(...)
   local levels, src, scales = ...
   if select('#', ...) < 3 then
      levels, src, scales = {}, ...
   end
   local height, width = arguments.image('gaussianpyramid', src)
   if type(scales) ~= 'table' then arguments.refuse('gaussianpyramid', 'a list of scales', scales) end
   local blur = image.gaussian { normalize = true }
   for i, scale in ipairs(scales) do
      local source = i == 1 and src or image.convolve(levels[i - 1], blur, 'same')
      local level = scale == 1 and source:clone() or image.scale(source, width * scale, height * scale, 'simple')
      levels[i] = arguments.deliver(levels[i], level)
   end
   return levels
end

local function onePlane(name, picture)
   arguments.image(name, picture)
   if picture:dim() == 2 then return picture end
   return picture:size(1) == 1 and picture[1] or arguments.refuse(name, 'a grayscale image', picture)
end

--- Local contrast normalisation of a grey image. The result loses the kernel's margin.
function image.lcn(src, kernel)
   local plane = onePlane('lcn', src):double()
   kernel = onePlane('lcn', kernel or image.gaussian { size = 9, sigma = 1.591 / 9, normalize = true }):double()
   plane = (plane - plane:mean()):div(plane:std())
   local mean = torch.conv2(plane, kernel)
   local deviation = torch.conv2(torch.cmul(plane, plane), kernel):addcmul(-1, mean, mean):cmax(1):sqrt()
   local top, left = math.floor(kernel:size(1) / 2) + 1, math.floor(kernel:size(2) / 2) + 1
   return (window(plane, top, left, mean:size(1), mean:size(2)) - mean):cdiv(deviation)
end

--- For each pixel, the sum over the neighbours that a structuring element covers.
local function neighbours(name, src, element, padding, combine)
   local plane = onePlane(name, src)
   element = onePlane(name, element or torch.ones(3, 3)):double()
   local height, width, rows, columns = plane:size(1), plane:size(2), element:size(1), element:size(2)
   local framed = torch.DoubleTensor(height + rows - 1, width + columns - 1):fill(padding)
   window(framed, math.ceil(rows / 2), math.ceil(columns / 2), height, width):copy(plane)
   return combine(framed, element), element
end

--- Shrinks the ones of a binary image by a kernel, 3x3 by default. Beyond the edge lies `pad`, by default 1.
function image.erode(src, kernel, pad)
   local covered, element = neighbours('erode', src, kernel, pad or 1, torch.conv2)
   return covered:eq(element:sum()):typeAs(src)
end

--- Grows the ones of a binary image by a kernel, 3x3 by default. Beyond the edge lies `pad`, by default 0.
function image.dilate(src, kernel, pad)
   return neighbours('dilate', src, kernel, pad or 0, torch.xcorr2):gt(0):typeAs(src)
end
