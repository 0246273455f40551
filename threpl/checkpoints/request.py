"""What `--convert` was asked to do."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Lua(Protocol):
    """The two things that a conversion needs Lua for. It is never given a `.t7` file."""

    def source_of(self, class_name: str) -> str:
        """The text of a class that `-l` has loaded, or none."""

    def network_of(self, caffemodel: str) -> contextlib.AbstractContextManager[str]:
        """The path of a `.t7` file with the nn network that loadcaffe builds."""


class Request(NamedTuple):
    source: str
    target: str
    keeps_going: bool = False
    is_forced: bool = False
    part: str | None = None
    inputs: Sequence[str] = ()
    libraries: Sequence[str] = ()
    lua: Lua | None = None
