-- The operators, fields and methods of variables, compiled functions and random streams.

local crossing = require 'symbolic.crossing'
local methods = require('symbolic.operations').methods

local run, classes = crossing.run, crossing.classes
local Variable, Function, RandomStreams = classes.Variable, classes.Function, classes.RandomStreams

local FIELDS = { name = true, dtype = true, ndim = true, shape = true, T = true }

for name, method in pairs(methods) do
   Variable[name] = method
end

for event, name in pairs { add = 'add', sub = 'sub', mul = 'mul', div = 'true_div', mod = 'mod', pow = 'pow' } do
   Variable['__' .. event .. '__'] = methods[name]
end
Variable.__tostring__ = methods.pp

function Variable:__unm__() return run('neg', self) end

function Variable:__len__() return run('size', self) end

function Variable.__lt__() error("Lua's comparisons cannot be symbolic: use x:lt(y), x:le(y), x:gt(y) or x:ge(y)") end
Variable.__le__ = Variable.__lt__

function Variable:__index__(key)
   if type(key) ~= 'string' then return run('index', self, key), true end
   if FIELDS[key] then return run('field', self, key), true end
   return false
end

function Variable:__newindex__(key, value)
   if key ~= 'name' then
      error('a symbolic variable cannot be changed: symbolic.set_subtensor(x[i], value) gives a new one')
   end
   run('rename', self, value)
   return true
end

--- The number of dimensions.
function Variable:dim() return self.ndim end

function Function:__call__(...) return run('call', self, ...) end

function Function:__tostring__() return (run('listing', self):gsub('\n$', '')) end

--- RandomStreams:uniform([size], [low], [high]): Numbers from 0 up to 1 by default, drawn again at each call or step.
function RandomStreams:uniform(...) return run('uniform', self, ...) end

--- RandomStreams:normal([size], [avg], [std]): Numbers from a normal distribution.
function RandomStreams:normal(...) return run('normal', self, ...) end

--- RandomStreams:binomial([size], [n], [p]): The number of successes in n trials: one by default.
function RandomStreams:binomial(...) return run('binomial', self, ...) end

--- RandomStreams:multinomial([size], n, pvals): For each row of probabilities, how many of n trials fall in each class.
function RandomStreams:multinomial(...) return run('multinomial', self, ...) end

--- Starts all of this stream's variables again.
function RandomStreams:seed(seed) run('seed', self, seed) end
