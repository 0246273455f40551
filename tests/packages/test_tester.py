import re

import pytest


def report(lua, body):
    code = f"t, s = torch.Tester(), torch.TestSuite()\n{body}\nt:add(s); passed = pcall(t.run, t, chosen)"
    return re.sub(r"\x1b\[[\d;]*m", "", lua.run(code))


@pytest.mark.parametrize(
    ("assertion", "reason"),
    [
        ("eq({a = {1}}, {a = {2}}, 'mine')", "mine\nAt table location a.1: EQ failed: 1 ~= 2"),
        ("eq({}, {false})", "Entry 1 missing in first table"),
        ("eq(torch.ones(2, 3), torch.ones(3, 2))", "different sizes (2x3 and 3x2)"),
        ("eq(torch.ones(1), torch.Storage{1})", "different types"),
        ("eq(torch.ByteTensor{0}, torch.ByteTensor{255}, 1)", "max diff=255, tolerance=1"),
        ("eq(torch.Tensor{0 / 0, 1}, torch.Tensor{0 / 0, 1}, 1)", "max diff=nan"),
        ("ne(torch.Tensor{1 / 0, 1}, torch.Tensor{1 / 0, 1})", "TensorNE(==) violation"),
        ("ne(torch.LongStorage(), torch.LongStorage())", "StorageNE(==) violation"),
        ("ne(1, 1.05, 'why', 0.1)", "NE failed: 1 == 1.05 with tolerance=0.1"),
        ("assertlt(2, 1)", "LT failed: 2 >= 1"),
        ("assertErrorPattern(function() error({}) end, 'x y')", "ERROR violation"),
    ],
)
def test_a_failure_says_why_and_where(lua, assertion, reason):
    shown = report(lua, f"function s.case() t:{assertion} end")
    assert "with 1 failure and 0 errors" in shown and reason in shown and "\ttest:2: in" in shown
    assert lua.show("passed") == "false"


def test_tables_that_contain_themselves(lua):
    assert "0 failures" in report(lua, "function s.case() local a, b = {}, {}; a.x, b.x = a, b; t:eq(a, b) end")


def test_an_error_is_reported_and_the_rest_still_run_in_order(lua):
    shown = report(lua, "function s.b() end function s.a() error('boom') end function s._tearDown(n) io.write(n) end")
    assert re.findall(r"\](\w)\r.*\[(\w+)\]", shown) == [("a", "ERROR"), ("b", "PASS")]
    assert "Function call failed\ntest:2: boom" in shown


def test_patterns_choose_tests(lua):
    assert "Running 2 tests" in report(lua, "s.ab, s.ac, s.d = os.time, os.time, os.time; chosen = {'^a', 'b'}")
    assert "Couldn't find test 'z'" in lua.error("t:run('z')")


def test_early_abort(lua):
    shown = report(lua, "t:setEarlyAbort(true); function s.a() t:assert(false) end function s.b() ran = true end")
    assert "Aborting on first error" in shown and lua.show("ran") == "nil"


def test_a_failure_outside_a_run_is_raised(lua):
    assert lua.error("torch.Tester():asserteq(1, 2)") == "test:1: EQ failed: 1 ~= 2"


def test_a_suite_refuses_a_second_test_of_one_name(lua):
    assert "Test a is already defined" in lua.error("s = torch.TestSuite(); s.a = print; s.a = print")
