-- The assertions of torch.Tester. Each gives whether it held, and takes an optional message last.

local compare = require 'torch.testing.compare'

local Tester = {}

local function heading(message, ...)
   if next({ ... }) then error('Unexpected arguments passed to test function') end
   if message and type(message) ~= 'string' then error('message parameter must be a string') end
   return message and message ~= '' and message .. '\n' or ''
end

--- A tolerance and a message may come in either order.
local function toleranceAndHeading(default, ...)
   local given = {}
   for _, option in pairs({ ... }) do
      local kind = type(option)
      if kind ~= 'number' and kind ~= 'string' then
         error('Unrecognized argument; should be a tolerance or message, but is a ' .. kind)
      end
      if given[kind] then error(('Unexpected %s argument; already have %s'):format(kind, given[kind])) end
      given[kind] = option
   end
   if given.number and given.number < 0 then error('tolerance cannot be negative') end
   return given.number or default, heading(given.string)
end

local function requireBoth(noun, test, a, b)
   if not (test(a) and test(b)) then
      error(('%s argument should be a %s'):format(test(a) and 'Second' or 'First', noun))
   end
end

--- Asserts that a condition is true.
function Tester:assert(condition, ...)
   local message = heading(...)
   if type(condition) ~= 'boolean' then
      self:_warning(':assert should only be used for boolean conditions. To rule out nil, write value ~= nil.')
   end
   return self:_assert_sub(condition, message .. 'BOOL violation condition=' .. tostring(condition))
end

local function relation(complaint, holds)
   return function(self, a, b, ...)
      local message, held = heading(...), holds(a, b, self)
      return self:_assert_sub(held, held or message .. complaint:format(tostring(a), tostring(b)))
   end
end

--- Asserts that a < b.
Tester.assertlt = relation('LT failed: %s >= %s', function(a, b) return a < b end)

--- Asserts that a <= b.
Tester.assertle = relation('LE failed: %s > %s', function(a, b) return a <= b end)

--- Asserts that a > b.
Tester.assertgt = relation('GT failed: %s <= %s', function(a, b) return a > b end)

--- Asserts that a >= b.
Tester.assertge = relation('GE failed: %s < %s', function(a, b) return a >= b end)

--- Asserts that a == b.
Tester.asserteq = relation('EQ failed: %s ~= %s', function(a, b) return a == b end)

--- Asserts that a ~= b.
Tester.assertne = relation('NE failed: %s == %s', function(a, b, tester)
   if type(a) == 'userdata' or type(a) == 'table' and type(b) == 'table' then
      tester:_warning(':assertne should only be used to compare basic values. For contents, use :ne.')
   end
   return a ~= b
end)

--- Asserts that two numbers differ by at most a tolerance, 1e-16 by default.
function Tester:assertalmosteq(a, b, ...)
   local tolerance, message = toleranceAndHeading(1e-16, ...)
   local complaint = ('ALMOST_EQ failed: %s ~= %s with tolerance=%s'):format(tostring(a), tostring(b), tolerance)
   return self:_assert_sub(math.abs(a - b) <= tolerance, message .. complaint)
end

local function deeply(wanted)
   return function(self, a, b, ...)
      local tolerance, message = toleranceAndHeading(0, ...)
      local alike, reason = compare.values(a, b, tolerance)
      return self:_assert_sub(alike == wanted, message .. reason)
   end
end

local function ofTables(assertion)
   return function(self, a, b, ...)
      requireBoth('Table', function(value) return type(value) == 'table' end, a, b)
      return assertion(self, a, b, ...)
   end
end

local function ofTensors(wanted)
   return function(self, a, b, ...)
      requireBoth('Tensor', torch.isTensor, a, b)
      local tolerance, message = toleranceAndHeading(0, ...)
      local alike, reason = compare.tensors(a, b, tolerance, self._assertTensorEqIgnoresDims)
      if alike and wanted and not a:isSameSizeAs(b) then
         self:_warning('Tensors have the same content but different dimensions. Use :eq to compare shapes too.')
      end
      return self:_assert_sub(alike == wanted, message .. reason)
   end
end

--- Asserts that two values of any type have the same contents, within an optional tolerance.
Tester.eq = deeply(true)

--- Asserts that two values of any type differ, by more than an optional tolerance.
Tester.ne = deeply(false)

--- The same as `eq`.
function Tester:assertGeneralEq(a, b, ...) return self:eq(a, b, ...) end

--- The same as `ne`.
function Tester:assertGeneralNe(a, b, ...) return self:ne(a, b, ...) end

--- Like `eq`, for two tables.
Tester.assertTableEq = ofTables(Tester.eq)

--- Like `ne`, for two tables.
Tester.assertTableNe = ofTables(Tester.ne)

--- Asserts that two tensors have the same type and elements, within an optional tolerance.
Tester.assertTensorEq = ofTensors(true)

--- Asserts that two tensors differ, by more than an optional tolerance.
Tester.assertTensorNe = ofTensors(false)

local function outcome(tester, f, judge, ...)
   local message = heading(...)
   local returned, problem = pcall(f)
   return tester:_assert_sub(judge(not returned, problem), message .. 'ERROR violation: err=' .. tostring(problem))
end

--- Asserts that calling `f` raises no error.
function Tester:assertNoError(f, ...)
   return outcome(self, f, function(raised) return not raised end, ...)
end

--- Asserts that calling `f` raises an error.
function Tester:assertError(f, ...)
   return outcome(self, f, function(raised) return raised end, ...)
end

--- Asserts that calling `f` raises an error of which `accepts` approves.
function Tester:assertErrorObj(f, accepts, ...)
   return outcome(self, f, function(raised, problem) return raised and accepts(problem) end, ...)
end

--- Asserts that calling `f` raises exactly this message.
function Tester:assertErrorMsg(f, expected, ...)
   return outcome(self, f, function(raised, problem) return raised and problem == expected end, ...)
end

--- Asserts that calling `f` raises a message that matches a pattern.
function Tester:assertErrorPattern(f, pattern, ...)
   return outcome(self, f, function(raised, problem) return raised and tostring(problem):find(pattern) end, ...)
end

return Tester
