-- `require 'sys.fpath'` gives the function of that name.

return require('sys').fpath
