"""Parts of LuaJIT's library that Lua 5.1 lacks: its `math.random` stream, `io.popen` and `bit`."""

import math
import operator
import os
import struct
from functools import reduce

from threpl import system

_MASK = 2**64 - 1
# L'Ecuyer's combined Tausworthe generator of period 2^223: word size k, and shifts q and s, of each part.
_PARTS = ((63, 31, 18), (58, 19, 28), (55, 24, 7), (47, 21, 8))


class Tausworthe:
    def __init__(self, seed: float) -> None:
        self.words = []
        for k, _, _ in _PARTS:
            seed = seed * math.pi + math.e
            (word,) = struct.unpack("=Q", struct.pack("=d", seed))
            self.words.append(word + (1 << 64 - k) if word < 1 << 64 - k else word)
        for _ in range(10):
            self.draw()

    def draw(self) -> float:
        self.words = [
            (((z << q & _MASK) ^ z) >> k - s) ^ ((z & _MASK << 64 - k) << s & _MASK)
            for z, (k, q, s) in zip(self.words, _PARTS)
        ]
        return (reduce(operator.xor, self.words) & 2**52 - 1) / 2**52


def randomseed(seed: float) -> Tausworthe:
    return Tausworthe(seed)


def draws(stream: Tausworthe, count: int) -> list[float]:
    return [stream.draw() for _ in range(count)]


class Process:
    def __init__(self, command: str, reads: bool) -> None:
        import subprocess

        reader, writer = os.pipe()
        self.descriptors = [reader, writer]
        self.path = system.descriptor_path(reader if reads else writer)
        self.child = subprocess.Popen(
            command, shell=True, stdin=None if reads else reader, stdout=writer if reads else None
        )


def popen(command: str, mode: str = "r") -> tuple[Process, str]:
    process = Process(command, not mode.startswith("w"))
    return process, process.path


def hand_over(process: Process) -> None:
    """Only once Lua has its end: opening a pipe waits until the other end is open."""
    while process.descriptors:
        os.close(process.descriptors.pop())


def pclose(process: Process) -> int:
    """The status as C gives it."""
    code = process.child.wait()
    return -code if code < 0 else code << 8


def tobit(number: float) -> int:
    return (round(number) + 2**31) % 2**32 - 2**31 if math.isfinite(number) else 0


def _unsigned(number: float) -> int:
    return tobit(number) % 2**32


def bnot(number: float) -> int:
    return ~tobit(number)


def band(first: float, *others: float) -> int:
    return reduce(operator.and_, map(tobit, others), tobit(first))


def bor(first: float, *others: float) -> int:
    return reduce(operator.or_, map(tobit, others), tobit(first))


def bxor(first: float, *others: float) -> int:
    return reduce(operator.xor, map(tobit, others), tobit(first))


def lshift(number: float, count: float) -> int:
    return tobit(_unsigned(number) << tobit(count) % 32)


def rshift(number: float, count: float) -> int:
    return tobit(_unsigned(number) >> tobit(count) % 32)


def arshift(number: float, count: float) -> int:
    return tobit(number) >> tobit(count) % 32


def rol(number: float, count: float) -> int:
    return lshift(number, count) | rshift(number, -count)


def ror(number: float, count: float) -> int:
    return rol(number, -count)


def bswap(number: float) -> int:
    return int.from_bytes(_unsigned(number).to_bytes(4, "little"), "big", signed=True)


def tohex(number: float, digits: int = 8) -> str:
    text = f"{_unsigned(number):08x}"[8 - min(abs(digits), 8) :]
    return text.upper() if digits < 0 else text
