-- Classes that a file may name although no script has defined them.

local classes = require 'torch.classes'

local substitutes = {}

local rules = {}
local PACKAGES = {nn = 'nn', cudnn = 'nn', nngraph = 'nngraph', graph = 'nngraph', optim = 'optim'}

--- `resolve(name)` gives the class to load in the place of one that matches `pattern`, and a function
--- `finish(object, version)` that adapts each instance once it is read.
function substitutes.add(pattern, resolve)
   rules[#rules + 1] = {pattern = pattern, resolve = resolve}
end

--- The class to use for `name`, or nil; and the function that finishes a substitute.
function substitutes.resolve(name)
   local package = name == 'nn.gModule' and 'nngraph' or PACKAGES[name:match('^(%a+)%.')]
   if package and not classes.find(name) then require(package) end
   if classes.find(name) then return classes.find(name) end
   for _, rule in ipairs(rules) do
      if name:find(rule.pattern) then
         local replacement, finish = rule.resolve(name)
         if replacement then return classes.find(replacement), finish or function() end end
      end
   end
end

return substitutes
