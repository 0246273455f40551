-- `require 'trepl.colorize'` gives a function for each colour.

return require 'threpl.colorize'
