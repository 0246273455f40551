"""The `threpl` and `th` commands: flags and exit status."""

from __future__ import annotations

import sys

from threpl.bridge.session import LuaError, Session


def main() -> int:
    session = Session()
    try:
        if sys.argv[1] == "-e":
            session.run(sys.argv[2])
        else:
            session.run_file(sys.argv[1], sys.argv[2:])
    except LuaError as error:
        session.flush()
        print(error, file=sys.stderr)
        return 1
    session.close()
    return 0
