-- The `gnuplot` package: plots in the terminal, in notebooks and in files. It needs no gnuplot program.

local gnuplot = {}
rawset(_G, 'gnuplot', gnuplot)
package.loaded.gnuplot = gnuplot

require 'gnuplot.figures'
require 'gnuplot.plots'
require 'gnuplot.settings'
require 'gnuplot.histograms'

return gnuplot
