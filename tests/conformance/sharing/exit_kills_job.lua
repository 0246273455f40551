-- Right: the 3-second job finishes and prints "saved".
local pool = require('threads').Threads(1, function() require 'sys' end)
pool:addjob(function() sys.sleep(3) print('saved') end)
