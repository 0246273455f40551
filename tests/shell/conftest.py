import pytest

from threpl.shell.evaluator import Evaluator


class Shell:
    """An evaluator whose output and errors come back as one text."""

    def __init__(self, session):
        self.evaluator, self._printed = Evaluator(session), []
        session.set_output(self._printed.append, self._printed.append)

    def __call__(self, text):
        self._printed.clear()
        self.evaluator.run(text)
        return b"".join(self._printed).decode().replace("\t\n", "\n").rstrip("\n")


@pytest.fixture
def shell(lua):
    lua.session.allow_interrupts()
    return Shell(lua.session)
