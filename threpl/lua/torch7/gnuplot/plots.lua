-- The functions that start a new plot in the current figure.

local gnuplot = require 'gnuplot'
local figures = require 'gnuplot.figures'
local service = require('threpl.pictures').gnuplot

-- What each function takes for one series, and the same as patterns over s for a string and t for a tensor.
local FORMS = {
   plot = { '[label], [x], y, [style]', '^s?tt?s?$' },
   splot = { '[label], [x, y], z', '^s?t$', '^s?ttt$' },
   scatter3 = { '[label], x, y, z', '^s?ttt$' },
}

local function fits(form, letters) return letters:find(form[2]) or form[3] and letters:find(form[3]) end

--- A label, a style, and then the tensors.
local function oneSeries(name, given)
   if type(given) ~= 'table' then
      error(('gnuplot.%s: each series should be in a table of its own, got %s'):format(name, torch.type(given)))
   end
   local series, letters, kinds = { '', '' }, '', {}
   for i = 1, table.maxn(given) do
      local value = given[i]
      if torch.isTensor(value) then
         series[#series + 1], letters = value, letters .. 't'
      elseif type(value) == 'string' then
         series[i == 1 and 1 or 2], letters = value, letters .. 's'
      else
         letters = letters .. '?'
      end
      kinds[i] = torch.type(value)
   end
   if fits(FORMS[name], letters) then return series end
   error(
      ('gnuplot.%s: expected %s with the data in tensors, got %s'):format(
         name,
         FORMS[name][1],
         kinds[1] and table.concat(kinds, ', ') or 'nothing'
      )
   )
end

--- The arguments are one series, a table for each series, or one table of such tables.
local function allSeries(name, ...)
   local list = { ... }
   if type(list[1]) ~= 'table' then
      list = { list }
   elseif type(list[1][1]) == 'table' then
      list = list[1]
   end
   local series = {}
   for i, given in ipairs(list) do
      series[i] = oneSeries(name, given)
   end
   return series
end

--- gnuplot.plot([label], [x], y, [style]), gnuplot.plot({...}, {...}): Plots one curve, or one for each table.
--- Styles: '-' lines, '+' points, '+-' both, '.' dots, '|' boxes, '~' a spline, 'v' vectors,
--- or gnuplot's own words, such as 'with lines lw 2 lc rgb "red"'.
function gnuplot.plot(...) service.plot(figures.current(), allSeries('plot', ...)) end

--- gnuplot.bar([label], [x], y): Plots boxes.
function gnuplot.bar(...)
   local series = { ... }
   series[#series + 1] = '|'
   gnuplot.plot(series)
end

--- gnuplot.splot([label], [x, y], z), gnuplot.splot({...}, {...}): Plots matrices as surfaces.
function gnuplot.splot(...) service.plot_solids(figures.current(), allSeries('splot', ...), 2) end

--- gnuplot.scatter3([label], x, y, z), gnuplot.scatter3({...}, {...}): Plots points in three dimensions.
function gnuplot.scatter3(...) service.plot_solids(figures.current(), allSeries('scatter3', ...), 1) end

--- Shows a matrix as a picture, with its first row at the top. The palette is 'gray', the default, or 'color'.
function gnuplot.imagesc(matrix, palette)
   if not torch.isTensor(matrix) or matrix:dim() ~= 2 then
      error('gnuplot.imagesc: expected a matrix, got ' .. require('image.arguments').describe(matrix))
   end
   service.imagesc(figures.current(), matrix, palette or 'gray')
end
