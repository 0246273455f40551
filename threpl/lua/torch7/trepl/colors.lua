-- `require 'trepl.colors'` gives the terminal's colour codes.

return require 'threpl.colors'
