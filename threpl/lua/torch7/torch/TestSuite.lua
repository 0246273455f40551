-- torch.TestSuite()
-- A table of test functions for torch.Tester, which refuses a second test of the same name.

local function define(suite, name, test)
   if suite.__tests[name] then error(('Test %s is already defined.'):format(tostring(name))) end
   if type(test) == 'table' then error('Nested tables of tests are not supported') end
   if type(test) ~= 'function' then error('Only functions are supported as members of a TestSuite') end
   suite.__tests[name] = test
end

function torch.TestSuite()
   local tests = {}
   return setmetatable({ __isTestSuite = true, __tests = tests }, { __index = tests, __newindex = define })
end
