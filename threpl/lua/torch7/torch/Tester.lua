-- torch.Tester()
-- Runs unit tests, counts their assertions and reports the failures.

local errors = require 'threpl.errors'
local report = require 'torch.testing.report'

local Tester = torch.class('torch.Tester', nil, torch)

for name, assertion in pairs(require 'torch.testing.assertions') do
   Tester[name] = assertion
end

local FIXTURES = { _setUp = 'set-up', _tearDown = 'tear-down' }
local OUTSIDE = '' -- stands for the test's name while none is running

local function resetCounts(tester)
   tester.assertionPass, tester.assertionFail, tester.testError = {}, {}, {}
end

local function count(tester, counts) counts[tester._currentTestName] = (counts[tester._currentTestName] or 0) + 1 end

--- A message with the test's name before it and the user's calls after it.
local function located(tester, message)
   local _, traceback = errors.describe(errors.capture(''))
   local calls = traceback:match('\n(\t[^\n]*\n?[^\n]*)') or ''
   local name = tester._currentTestName
   return (name == OUTSIDE and '' or name .. '\n') .. message .. '\n' .. calls
end

local function listOf(names, method)
   if type(names) == 'string' then return { names } end
   if type(names) ~= 'table' then error(method .. ": expected a test's name or a list of them, got " .. type(names)) end
   return names
end

function Tester:__init()
   self.tests, self.disabledTests, self.errors, self.warnings, self._warningCount = {}, {}, {}, {}, {}
   self._currentTestName, self._assertTensorEqIgnoresDims = OUTSIDE, true
   resetCounts(self)
end

-- Scripts replace and call these four, so they keep Torch7's names.

function Tester:_success()
   count(self, self.assertionPass)
   return true
end

function Tester:_failure(message)
   if self.rethrow or self._currentTestName == OUTSIDE then error(message) end
   count(self, self.assertionFail)
   table.insert(self.errors, located(self, message))
   return false
end

function Tester:_warning(message)
   count(self, self._warningCount)
   table.insert(self.warnings, located(self, message))
end

function Tester:_assert_sub(held, message) return self[held and '_success' or '_failure'](self, message) end

--- Whether to stop after the first test that fails.
function Tester:setEarlyAbort(enabled) self.earlyAbort = enabled end

--- Whether errors and failures are raised at once, instead of being reported at the end.
function Tester:setRethrowErrors(enabled) self.rethrow = enabled end

--- Whether to leave the details of failures out of the report.
function Tester:setSummaryOnly(enabled) self.summaryOnly = enabled end

local function addOne(tester, test, name)
   if type(test) == 'table' then error('Nested sets of tests are not supported') end
   if type(test) ~= 'function' then error('Only tables of functions and functions supported, got ' .. type(test)) end
   local holder = FIXTURES[name] and tester or tester.tests
   if holder[name] then
      error(
         FIXTURES[name] and ('Only one %s function allowed'):format(FIXTURES[name])
            or ('Test with name %s already exists!'):format(name)
      )
   end
   holder[name] = test
end

--- Adds a torch.TestSuite, or one function under a name. `_setUp` and `_tearDown` run around each test.
function Tester:add(tests, name)
   if type(tests) ~= 'table' then
      addOne(self, tests, tostring(name or 'unknown'))
      return self
   end
   if name then error('Name parameter is forbidden for a table of tests, whose keys name them') end
   if not tests.__isTestSuite then self:_warning('Should use TestSuite rather than plain lua table') end
   for key, test in pairs(tests.__isTestSuite and tests.__tests or tests) do
      addOne(self, test, tostring(key))
   end
   return self
end

--- Skips the test of this name, or each in a list.
function Tester:disable(names)
   for _, name in ipairs(listOf(names, 'disable')) do
      self.disabledTests[name] = self.tests[name] and true or error(("Unrecognized test '%s'"):format(name))
   end
   return self
end

local function choose(tester, patterns)
   local names, unused = {}, {}
   for i, pattern in ipairs(patterns) do
      unused[i] = pattern
   end
   for name in pairs(tester.tests) do
      local isChosen = false
      for i, pattern in ipairs(patterns) do
         if name:find(pattern) then
            isChosen, unused[i] = true, nil
         end
      end
      if isChosen then names[#names + 1] = name end
   end
   for _, pattern in pairs(unused) do
      if pattern ~= '' then error(("Couldn't find test '%s'"):format(pattern)) end
   end
   table.sort(names)
   return names
end

local function attempt(tester, name)
   if tester.rethrow then return tester.tests[name]() end
   local finished, problem = xpcall(tester.tests[name], errors.capture)
   if finished then return end
   tester.testError[name] = 1
   table.insert(tester.errors, ('%s\n Function call failed\n%s\n%s\n'):format(name, errors.describe(problem)))
end

local function perform(tester, name)
   if tester.disabledTests[name] then return 'SKIP' end
   tester._currentTestName = name
   if tester._setUp then tester._setUp(name) end
   attempt(tester, name)
   if tester._tearDown then tester._tearDown(name) end
   tester._currentTestName = OUTSIDE
   return tester.testError[name] > 0 and 'ERROR' or tester.assertionFail[name] > 0 and 'FAIL' or 'PASS'
end

local function tallyOf(tester, names)
   local tally = {
      tests = #names,
      asserts = 0,
      failures = 0,
      errors = 0,
      disabled = 0,
      warnings = tester._warningCount[OUTSIDE] or 0,
   }
   for _, name in ipairs(names) do
      tally.asserts = tally.asserts + tester.assertionPass[name] + tester.assertionFail[name]
      tally.failures = tally.failures + math.min(tester.assertionFail[name], 1)
      tally.warnings = tally.warnings + math.min(tester._warningCount[name], 1)
      tally.errors = tally.errors + tester.testError[name]
      tally.disabled = tally.disabled + (tester.disabledTests[name] and 1 or 0)
   end
   return tally
end

--- Runs all tests, or those that match a pattern or a list of them. Raises an error if any fails.
function Tester:run(patterns)
   local names = choose(self, listOf(patterns or '', 'run'))
   resetCounts(self)
   for _, counts in ipairs { self.assertionPass, self.assertionFail, self.testError, self._warningCount } do
      for _, name in ipairs(names) do
         counts[name] = 0
      end
   end
   report.opening(#names)
   for position, name in ipairs(names) do
      local conclude = report.test(name, position, #names)
      local state = perform(self, name)
      conclude(state, self._warningCount[name] > 0)
      if self.earlyAbort and position < #names and (state == 'FAIL' or state == 'ERROR') then
         io.write('Aborting on first error, not all tests have been executed\n')
         break
      end
      collectgarbage()
   end
   local tally = tallyOf(self, names)
   self.countasserts = tally.asserts
   report.summary(tally)
   if not self.summaryOnly then report.details(self.errors, self.warnings) end
   if tally.failures + tally.errors > 0 then error('An error was found while running tests!') end
   return 0
end
