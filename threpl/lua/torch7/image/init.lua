-- The `image` package. An image is a tensor of height x width, or of planes x height x width, whose
-- values run from 0 to 1, or to 255 in a ByteTensor.

local image = {}
rawset(_G, 'image', image)
package.loaded.image = image

require 'image.files'
require 'image.geometry'
require 'image.warping'
require 'image.colour'
require 'image.filters'
require 'image.drawing'
require 'image.viewing'

return image
