-- itorch.Plot()
-- A plot that is built by a chain of calls, as in itorch.Plot():line(x, y, 'blue', 'loss'):legend(true):draw().
-- Coordinates are vectors or lists. A colour is a name or '#rrggbb', or a list with one for each point.

local expect = require 'threpl.expect'
local pictures = require 'threpl.pictures'
local plots = require('threpl.call').service('itorch_plots')

local Plot = {}
local Instance = { __index = Plot, __tostring = function() return 'itorch.Plot' end }

local GROUP_COLOURS = { 'red', 'blue', 'green', 'gold', 'black', 'brown', 'orange', 'pink', 'magenta', 'purple' }

--- An empty plot; the same as itorch.Plot().
function Plot.new() return setmetatable({ _marks = {} }, Instance) end

local function vector(name, value)
   if type(value) == 'table' then value = torch.DoubleTensor(value) end
   if torch.isTensor(value) and value:dim() == 1 then return value:double() end
   error(
      ('itorch.Plot: %s expects vectors or lists of numbers, got %s'):format(
         name,
         require('image.arguments').describe(value)
      )
   )
end

--- All the arguments as vectors, which must be of one length.
local function vectors(name, ...)
   local list = {}
   for i = 1, select('#', ...) do
      list[i] = vector(name, (select(i, ...)))
      if list[i]:size(1) ~= list[1]:size(1) then
         error(
            ('itorch.Plot: %s expects vectors of one length, got %d and %d'):format(
               name,
               list[1]:size(1),
               list[i]:size(1)
            )
         )
      end
   end
   return unpack(list)
end

--- A list of strings with one entry for each point, or just one for all.
local function strings(role, value, count)
   local list = {}
   for i, entry in ipairs(torch.isTensor(value) and value:totable() or type(value) == 'table' and value or { value }) do
      list[i] = tostring(entry)
   end
   if #list == 1 or #list == count then return list end
   error(('itorch.Plot: there are %d %s for %d points'):format(#list, role, count))
end

local function keep(self, marks)
   for _, mark in ipairs(marks) do
      table.insert(self._marks, mark)
   end
   return self
end

local function add(self, kind, colour, legend, x, ...)
   return keep(self, plots.marks(kind, strings('colours', colour or 'red', x:size(1)), tostring(legend or ''), x, ...))
end

--- Plot:circle(x, y, [color], [legend]), Plot:triangle(x, y, [color], [legend]): Adds points.
for _, kind in ipairs { 'circle', 'triangle' } do
   Plot[kind] = function(self, x, y, color, legend) return add(self, kind, color, legend, vectors(kind, x, y)) end
end

--- Adds a line through the points.
function Plot:line(x, y, color, legend) return add(self, 'line', color, legend, vectors('line', x, y)) end

--- Adds a straight line from each (x0, y0) to its (x1, y1).
function Plot:segment(x0, y0, x1, y1, color, legend)
   return add(self, 'segment', color, legend, vectors('segment', x0, y0, x1, y1))
end

--- Adds a rectangle between each (x0, y0) and its (x1, y1).
function Plot:quad(x0, y0, x1, y1, color, legend)
   return add(self, 'quad', color, legend, vectors('quad', x0, y0, x1, y1))
end

--- Adds an arrow at x = row and y = column for each element of the matrices, divided by `scaling` (40).
function Plot:quiver(U, V, color, legend, scaling)
   if not (torch.isTensor(U) and torch.isTensor(V) and U:dim() == 2 and U:double():isSameSizeAs(V:double())) then
      error('itorch.Plot: quiver expects two matrices of one size')
   end
   local rows, columns = U:size(1), U:size(2)
   local x = torch.DoubleTensor():range(1, rows):view(rows, 1):repeatTensor(1, columns):view(-1)
   local y = torch.DoubleTensor():range(1, columns):repeatTensor(rows)
   local share = 1 / expect.number(scaling or 40, 5, 'quiver')
   return add(self, 'quiver', color, legend, x, y, x:clone():add(share, U:double()), y:clone():add(share, V:double()))
end

--- Adds a histogram of the values, in 100 bins unless told otherwise.
function Plot:histogram(x, bins, min, max, color, legend)
   local histogram = require('gnuplot').histc(type(x) == 'table' and vector('histogram', x) or x, bins or 100, min, max)
   local counts, left = histogram.raw, histogram.raw:clone()
   for i, bin in ipairs(histogram) do
      left[i] = bin.val - histogram.binwidth / 2
   end
   return self:quad(left, counts * 0, left + histogram.binwidth, counts, color, legend)
end

--- The same as `histogram`.
Plot.hist = Plot.histogram

--- Adds points, with a colour for each number in `labels`, and a legend unless `legend` is false.
function Plot:gscatter(x, y, labels, legend)
   x, y = vectors('gscatter', x, y)
   if not labels then return self:circle(x, y) end
   labels = select(2, vectors('gscatter', x, labels))
   local seen, count = {}, 0
   for _, label in ipairs(labels:totable()) do
      if label == label and not seen[label] then
         local members = labels:eq(label)
         self:circle(x[members], y[members], GROUP_COLOURS[count % #GROUP_COLOURS + 1], 'Class ' .. label)
         seen[label], count = true, count + 1
      end
   end
   return self:legend(legend ~= false)
end

--- Writes a text at each point. The angle is in radians, and the size is as in '12pt'.
function Plot:text(x, y, text, angle, color, size, align, baseline)
   x, y = vectors('text', x, y)
   local count = x:size(1)
   local texts = strings('texts', text, count)
   for i = #texts + 1, count do
      texts[i] = texts[1]
   end
   angle = select(2, vectors('text', x, type(angle or 0) == 'number' and x:clone():fill(angle or 0) or angle))
   size = tonumber(tostring(size):match('^[%d.]+') or '') or 12
   local colours = strings('colours', color or 'black', count)
   return keep(self, plots.labels(colours, texts, size, align or 'left', baseline or 'bottom', x, y, angle))
end

--- Plot:title(text), Plot:xaxis(text), Plot:yaxis(text): Labels the plot.
for _, name in ipairs { 'title', 'xaxis', 'yaxis' } do
   Plot[name] = function(self, text)
      if text then self['_' .. name] = expect.string(text, 1, name) end
      return self
   end
end

--- Turns the legend on or off.
function Plot:legend(on)
   if on ~= nil then self._legend = on end
   return self
end

--- Has no effect, since a plot is a still picture.
function Plot:hover_tool() return self end

local function figure(self) return plots.figure(self._marks, self._legend, self._title, self._xaxis, self._yaxis) end

--- Shows the plot, in the place of `window` if that is given.
function Plot:draw(window)
   self._winid = window or pictures.newHandle()
   plots.show(pictures.window(self._winid, true), figure(self))
   return self
end

--- Replaces what `draw` showed.
function Plot:redraw() return self:draw(self._winid) end

--- Gives the plot as a page of HTML.
function Plot:toHTML() return plots.html(figure(self)) end

--- Saves the plot as HTML, or in the format of an extension such as .png, .svg or .pdf.
function Plot:save(path)
   plots.save(figure(self), expect.string(path, 1, 'save'))
   return self
end

return setmetatable(Plot, { __call = Plot.new })
