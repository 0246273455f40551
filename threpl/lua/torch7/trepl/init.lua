-- `require 'trepl'` gives the function that opens a prompt from a script. `break` returns from it.

return _G.repl
