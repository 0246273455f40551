"""Random chains of views and in-place operations, against a model that visits one element at a time."""

import itertools
import math
import random

import pytest
from helpers import th


class View:
    """The model: the storage cell of every element, as nested lists flattened with their shape."""

    def __init__(self, sizes, cell):
        self.sizes, self.cell = list(sizes), cell

    def cells(self):
        return [self.cell(list(index)) for index in itertools.product(*map(range, self.sizes))]

    def derive(self, sizes, to_parent):
        return View(sizes, lambda index: self.cell(to_parent(index)))


def replaced(items, position, *new):
    return [*items[:position], *new, *items[position + 1 :]]


def step(rng, view):
    """One more view: its Lua text and its model."""
    sizes = view.sizes
    d = rng.randrange(len(sizes))
    first = rng.randrange(sizes[d])
    length = rng.randint(1, sizes[d] - first)
    choice = rng.choice(["narrow", "range", "select", "transpose", "unfold", "expand"])
    if choice == "select" and len(sizes) > 1:
        return f":select({d + 1},{first + 1})", view.derive(replaced(sizes, d), lambda i: [*i[:d], first, *i[d:]])
    if choice == "transpose":
        order = replaced(replaced(list(range(len(sizes))), 0, d), d, 0)
        return f":transpose(1,{d + 1})", view.derive([sizes[k] for k in order], lambda i: [i[k] for k in order])
    if choice == "unfold" and len(sizes) < 6:
        hop = rng.randint(1, 2)
        shape = [*replaced(sizes, d, (sizes[d] - length) // hop + 1), length]
        return f":unfold({d + 1},{length},{hop})", view.derive(shape, lambda i: replaced(i[:-1], d, i[d] * hop + i[-1]))
    if choice == "expand" and sizes[d] == 1:
        shape = replaced(sizes, d, rng.randint(2, 3))
        return f":expand({','.join(map(str, shape))})", view.derive(shape, lambda i: replaced(i, d, 0))
    narrowed = view.derive(replaced(sizes, d, length), lambda i: replaced(i, d, i[d] + first))
    if choice == "range":
        return f"[{{{'{},' * d}{{{first + 1},{first + length - sizes[d] - 1}}}}}]", narrowed
    return f":narrow({d + 1},{first + 1},{length})", narrowed


def chain(rng):
    shape = rng.choice([(24,), (4, 6), (2, 3, 4), (2, 1, 3, 2, 2)])
    strides = [math.prod(shape[d + 1 :]) for d in range(len(shape))]
    text = f"base:view({','.join(map(str, shape))})"
    view = View(shape, lambda index: sum(i * s for i, s in zip(index, strides)))
    for _ in range(rng.randint(0, 4)):
        more, view = step(rng, view)
        text += more
    return text, view


OPERATIONS = {
    "x:fill(3)": lambda x, y: 3,
    "x:add(2)": lambda x, y: x + 2,
    "x:mul(-1)": lambda x, y: -x,
    "x:copy(y)": lambda x, y: y,
    "x:add(y)": lambda x, y: x + y,
    "x:csub(2, y)": lambda x, y: x - 2 * y,
    "x:cmax(y)": max,
    "x:clamp(-2, 5)": lambda x, y: min(max(x, -2), 5),
    "x:apply(function(v) return v + 1 end)": lambda x, y: x + 1,
    "x:map(y, function(a, b) return b - a end)": lambda x, y: y - x,
}


def program(seed, count):
    """Lua lines that each print a storage, and the lines that they must print."""
    rng, lines, expected = random.Random(seed), [], []
    while len(lines) < count:
        data = [rng.randint(-9, 9) for _ in range(24)]
        line = f"base = torch.{rng.choice(['Double', 'Float', 'Int', 'Long'])}Tensor{{{','.join(map(str, data))}}}"
        (x_text, x), (y_text, y) = chain(rng), chain(rng)
        while math.prod(y.sizes) != math.prod(x.sizes):
            y_text, y = chain(rng) if rng.random() < 0.97 else (x_text, x)
        operation = rng.choice(list(OPERATIONS))
        peak = 0
        for a, b in zip(x.cells(), y.cells()):
            data[a] = OPERATIONS[operation](data[a], data[b])
            peak = max(peak, abs(data[a]))
        if peak < 2**22:  # exact in every type
            lines.append(f"{line} x, y = {x_text}, {y_text} {operation} show(x)")
            expected.append(" ".join(map(str, [*data, "|", *x.sizes, "|", *[data[cell] for cell in x.cells()]])))
    return lines, expected


SHOW = """
local function flat(t) return (table.concat(t:clone():storage():totable(), ' '):gsub('%-0%f[%D]', '0')) end
function show(x) io.write(flat(base), ' | ', table.concat(x:size():totable(), ' '), ' | ', flat(x), '\\n') end
"""


@pytest.mark.parametrize("seed", range(3))
def test_views_and_in_place_operations_match_the_model(seed, tmp_path):
    lines, expected = program(seed, 400)
    script = tmp_path / "chains.lua"
    script.write_text(SHOW + "\n".join(f"(function() {line} end)();" for line in lines))
    run = th(script)
    assert run.stderr == ""
    for line, got, want in zip(lines, run.stdout.splitlines(), expected, strict=True):
        assert got == want, line


@pytest.mark.parametrize(
    ("code", "total"),
    [
        ("x[{{2,-1}}]:add(x[{{1,-2}}])", 5000 * 5001 // 2),  # a running sum
        ("x[1] = 7 x[{{2,-1}}] = x[{{1,-2}}]", 7 * 5000),  # the first value smears
        ("x[{{1}}]:expand(4000):add(torch.ones(4000))", 5000 + 4000),
        ("x[{{1,2}}]:view(2,1):expand(2,3):mul(2)", 4998 + 16),
    ],
)
def test_long_overlaps_see_their_own_writes(lua, code, total):
    assert lua.run(f"x = torch.ones(5000) {code} print(x:sum())") == f"{total}\t\n"
