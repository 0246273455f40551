-- Shortcuts for LuaJIT. Each wraps a bound operation, answers the common cases without Python, and
-- hands everything else, errors included, to the operation that it wraps.

require 'threpl.fast.elements'
require 'threpl.fast.geometry'
require 'threpl.fast.allocation'
require 'threpl.fast.walks'
