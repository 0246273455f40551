-- The numbered figures, and their files.

local gnuplot = require 'gnuplot'
local expect = require 'threpl.expect'
local service = require('threpl.pictures').gnuplot

local figures = {}

local plotters, current = {}, nil

--- Makes figure `n`, or a new one, the current figure. Gives its number.
function gnuplot.figure(n)
   n = n or #plotters + 1
   plotters[n] = plotters[n] or service.plotter()
   current = n
   return n
end

function figures.current() return plotters[current or gnuplot.figure()] end

local function fileFigure(kind, path, n)
   local plotter = plotters[n] or service.plotter()
   service.send_to(plotter, expect.string(path, 1, kind .. 'figure'), kind)
   current = n or #plotters + 1
   plotters[current] = plotter
   return current
end

--- Like `figure`, but the plot goes to a PNG file.
function gnuplot.pngfigure(path, n) return fileFigure('png', path, n) end

--- Like `figure`, but the plot goes to an SVG file.
function gnuplot.svgfigure(path, n) return fileFigure('svg', path, n) end

--- Like `figure`, but the plot goes to a PDF file.
function gnuplot.pdffigure(path, n) return fileFigure('pdf', path, n) end

--- Like `figure`, but the plot goes to an EPS file.
function gnuplot.epsfigure(path, n) return fileFigure('eps', path, n) end

--- Writes the file of figure `n`, or of the current one, now.
function gnuplot.plotflush(n)
   local plotter = plotters[n or current]
   if plotter then
      service.flush(plotter)
   else
      print('no figure ' .. tostring(n))
   end
end

--- Saves the current figure. The extension gives the format: png, svg, pdf, eps, jpg or html.
function gnuplot.figprint(path) service.figprint(figures.current(), expect.string(path, 1, 'figprint')) end

--- Finishes figure `n`, or the current one.
function gnuplot.close(n)
   n = n or current
   local plotter = plotters[n]
   if not plotter then return end
   plotters[n] = nil
   if n == current then current = nil end
   service.close(plotter)
end

--- Finishes every figure.
function gnuplot.closeall()
   for n in pairs(plotters) do
      gnuplot.close(n)
   end
end

--- Has no effect: plots go to the terminal or the notebook, unless a figure has a file.
function gnuplot.setterm() end

--- Has no effect, since no gnuplot program is run.
function gnuplot.setgnuplotexe() end

return figures
