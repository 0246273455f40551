-- The display rock's functions. They draw where `image.display` does, and open no connection.

local image = require 'image'

local display = {}

local windows, lastNumber = {}, 0

--- Gives the name of a call's window, and what is kept about it.
local function windowOf(options)
   lastNumber = lastNumber + 1
   local name = options.win or 'pane_' .. lastNumber
   windows[name] = windows[name] or {}
   return name, windows[name]
end

--- display.configure(settings): Does nothing, since there is no server.
function display.configure() end

--- display.image(tensor, [options]): Shows one picture, or a batch or list of them, and gives its window.
--- Options are `win`, `title`, `min`, `max`, `nperrow` and `normalize`.
function display.image(pictures, options)
   options = options or {}
   local name, window = windowOf(options)
   local count = not torch.isTensor(pictures) and #pictures or pictures:size(1)
   window.picture = image.display {
      image = pictures,
      win = window.picture,
      legend = options.title,
      min = options.min,
      max = options.max,
      nrow = options.nperrow or math.ceil(math.sqrt(count)),
      scaleeach = options.normalize == true,
   }
   return name
end

--- display.images(list, [options]): Shows pictures in a grid. Smaller ones are filled out with grey.
function display.images(pictures, options)
   if torch.isTensor(pictures) then return display.image(pictures, options) end
   local sizes, filled = { 1, 1, 1 }, {}
   for i, x in ipairs(pictures) do
      filled[i] = x:dim() == 2 and x:reshape(1, x:size(1), x:size(2)) or x
      for dim = 1, 3 do
         sizes[dim] = math.max(sizes[dim], filled[i]:size(dim))
      end
   end
   for i, x in ipairs(filled) do
      filled[i] = torch.FloatTensor(unpack(sizes)):fill(0.5)
      filled[i]:narrow(2, 1, x:size(2)):narrow(3, 1, x:size(3)):copy(x:expand(sizes[1], x:size(2), x:size(3)))
   end
   return display.image(filled, options)
end

--- display.plot(rows, [options]): Plots the other columns against the first, and gives the window.
--- Options are `win`, `title`, `labels`, `xlabel` and `ylabel`.
function display.plot(rows, options)
   options = options or {}
   local gnuplot, labels, curves = require 'gnuplot', options.labels or {}, {}
   local name, window = windowOf(options)
   local data = torch.isTensor(rows) and rows:double() or torch.DoubleTensor(rows)
   if data:dim() ~= 2 then return name end
   for i = 2, data:size(2) do
      curves[i - 1] = { labels[i] or '', data:select(2, 1), data:select(2, i), '-' }
   end
   window.figure = window.figure or 1000 + lastNumber
   gnuplot.figure(window.figure)
   gnuplot.title(options.title or '')
   gnuplot.xlabel(options.xlabel or labels[1] or '')
   gnuplot.ylabel(options.ylabel or '')
   gnuplot.plot(curves)
   return name
end

--- display.text(text, [options]): Prints text after its `title`, and gives the window.
function display.text(text, options)
   options = options or {}
   io.stdout:write(options.title and options.title .. ': ' or '', tostring(text), '\n')
   return (windowOf(options))
end

return display
