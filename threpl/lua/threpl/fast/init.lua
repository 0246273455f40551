-- Shortcuts for LuaJIT. Each wraps a bound operation, answers the common cases without Python, and
-- hands everything else, errors included, to the operation that it wraps. Arithmetic is different:
-- `routines.lua` is loaded when an operation's entry first asks for a shortcut.

-- A model's many layers and call sites need more traces than LuaJIT allows by default. Past a limit it
-- throws all of them away and starts again.
jit.opt.start('maxtrace=16000', 'maxmcode=65536', 'maxrecord=12000', 'maxsnap=2000', 'maxside=400')

require 'threpl.fast.elements'
require 'threpl.fast.geometry'
require 'threpl.fast.allocation'
require 'threpl.fast.walks'

local builtIn, class = require('threpl.fast.base').builtIn, package.loaded.torch.DoubleTensor
builtIn.narrow, builtIn.subscript = class.narrow, class.__index__
