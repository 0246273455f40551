"""Small programs whose output must be what Torch7 printed."""

import shlex

import conformance
import pytest
from helpers import COMMAND, ON_LUAJIT


@pytest.mark.parametrize("case", conformance.find_cases([]), ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_case(case):
    if case.parent.name == "ffi" and not ON_LUAJIT:
        pytest.skip("needs LuaJIT")
    assert conformance.failure(case, shlex.join(COMMAND)) is None
