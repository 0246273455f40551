-- What a simple layer says about itself, once, in its own file. A declaration is a table with any of these:
--
--   settings   its fields, in the order of the constructor's arguments, as in 'alpha=1 inplace'. Each is a number, with
--              its default if it has one. `inplace` is the exception: a flag, which comes last.
--   thnn       true if `input.THNN` has kernels of the class's name, which take the settings in that order
--   pytorch    the module, or the function of `torch.`, that `--convert` calls with the settings in that order
--
-- `checkpoints/pytorch/declarations.py` finds `settings` and `pytorch` in the file's text, so they must be literals.

local nn = require 'nn'
local expect = require 'nn.support.expect'

local declarations = {}

local declared = setmetatable({}, { __mode = 'k' })

local function parse(text)
   local settings = { numbers = {}, names = {} }
   for name, default in text:gmatch('([%w_]+)=?(%S*)') do
      table.insert(settings.names, name)
      if name == 'inplace' then
         settings.mayWorkInPlace = true
      else
         table.insert(settings.numbers, { name = name, default = tonumber(default) })
      end
   end
   return settings
end

--- A function that gives a layer's numbers from the `first` on. Old files lack some, which then have their defaults.
local function reader(numbers, first)
   if first > #numbers then
      return function() end
   end
   local name, default, rest = numbers[first].name, numbers[first].default, reader(numbers, first + 1)
   return function(layer) return layer[name] or default, rest(layer) end
end

--- Sets a layer's fields from its constructor's arguments.
function declarations.store(layer, class, ...)
   local settings, given = declared[class].settings, { ... }
   for i, setting in ipairs(settings.numbers) do
      layer[setting.name] = expect.number(layer, given[i] or setting.default, setting.name)
   end
   if settings.mayWorkInPlace then layer.inplace = expect.flag(layer, given[#settings.names], 'the in-place flag') end
end

--- Records a declaration, and gives a class with settings a constructor unless it has its own.
--- Gives a function from a layer to its numbers, and whether `inplace` is among the settings.
function declarations.declare(class, declaration)
   local settings = parse(declaration.settings or '')
   declared[class] = { settings = settings, thnn = declaration.thnn, from = declaration.from }
   if declaration.settings and not rawget(class, '__init') then
      function class:__init(...)
         nn.Module.__init(self)
         declarations.store(self, class, ...)
      end
   end
   return reader(settings.numbers, 1), settings.mayWorkInPlace
end

--- The arguments that a class's forward and backward kernels take after their tensors, or nil if it declares none.
function declarations.kernelArguments(class)
   local declaration = declared[class]
   if not (declaration and declaration.thnn) then return nil end
   local names = table.concat(declaration.settings.names, ' ')
   return { names, declaration.from == 'output' and 'output ' .. names or names }
end

return declarations
