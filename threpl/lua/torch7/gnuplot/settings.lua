-- Labels, axes and the legend. A setting holds for the current figure's plot, and for its later ones.

local gnuplot = require 'gnuplot'
local expect = require 'threpl.expect'
local figures = require 'gnuplot.figures'
local service = require('threpl.pictures').gnuplot

local AXES = { auto = 'set size nosquare; set autoscale', image = 'set size ratio -1', fill = 'set size square' }
AXES.equal = AXES.image
local ACROSS = { left = 'left', right = 'right', center = 'center' }
local UP = { top = 'top', bottom = 'bottom', middle = 'center' }

--- gnuplot.title(text), gnuplot.xlabel(text), gnuplot.ylabel(text), gnuplot.zlabel(text): Labels the current figure.
for name, place in pairs { title = 'title', xlabel = 'x', ylabel = 'y', zlabel = 'z' } do
   gnuplot[name] = function(text) service.label(figures.current(), place, expect.string(text, 1, name)) end
end

--- Takes gnuplot's common `set` and `unset` commands, such as 'set xrange [0:1]'. Others get a warning.
function gnuplot.raw(commands) service.raw(figures.current(), expect.string(commands, 1, 'raw')) end

--- Turns the grid on or off.
function gnuplot.grid(on) gnuplot.raw(on and 'set grid' or 'unset grid') end

--- Makes the vertical axis logarithmic, or linear again.
function gnuplot.logscale(on) service.logscale(figures.current(), on) end

--- Puts the legend 'left', 'center' or 'right', and 'top', 'middle' or 'bottom'.
function gnuplot.movelegend(across, up)
   if not (ACROSS[across] and UP[up]) then
      error(
         ('gnuplot.movelegend: expected left | center | right, and then top | middle | bottom; got %s, %s'):format(
            tostring(across),
            tostring(up)
         )
      )
   end
   gnuplot.raw(('set key %s %s'):format(ACROSS[across], UP[up]))
end

local function limit(value)
   if value == '' or value == '*' then return '*' end
   local number = tonumber(value)
   if number and number - number == 0 then return ('%.17g'):format(number) end
   error("gnuplot.axis: a limit should be a finite number, or '' to follow the data; got " .. tostring(value))
end

--- Takes {xmin, xmax, ymin, ymax}, where '' follows the data; or 'auto', 'equal', 'image' or 'fill'.
function gnuplot.axis(axis)
   if type(axis) == 'table' and #axis == 4 then
      local ends = {}
      for i = 1, 4 do
         ends[i] = limit(axis[i])
      end
      gnuplot.raw(('set xrange [%s:%s]; set yrange [%s:%s]'):format(unpack(ends)))
   elseif AXES[axis] then
      gnuplot.raw(AXES[axis])
   else -- no error, as in Torch7
      io.stderr:write("gnuplot.axis: ignored; expected {xmin, xmax, ymin, ymax}, 'auto', 'equal', 'image' or 'fill'\n")
   end
end
