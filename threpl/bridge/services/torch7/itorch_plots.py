"""`itorch.Plot`: its marks, and the figure that they make. Lua has checked that the vectors are of one length."""

from dataclasses import replace

import numpy as np

from threpl.bridge.context import Context
from threpl.bridge.quirks import LuaTable
from threpl.bridge.services import Refusal
from threpl.bridge.services.runtime.pictures import open_gallery
from threpl.core.dtypes import Array
from threpl.pictures import model, pages
from threpl.pictures.gallery import File, Window
from threpl.pictures.image_plots import FORMATS
from threpl.pictures.model import Axis, Chart, Figure, Mark, Style

_POINTS = {"circle": "o", "triangle": "^"}
_SPANS = {"segment": model.Segments, "quiver": model.Arrows, "quad": model.Boxes}
_ACROSS = ("left", "center", "right")
_UP = {"top": "top", "hanging": "top", "middle": "center", "bottom": "bottom", "alphabetic": "baseline"}


def _by_colour(context: Context, colours: LuaTable, label: str) -> list[tuple[Style, Array | slice]]:
    """A style for each colour, with the places that have it. One colour alone holds for all."""
    names = np.array(context.values.texts(colours))
    return [
        (Style("" if i else label, model.colour(name)), names == name if len(names) > 1 else slice(None))
        for i, name in enumerate(dict.fromkeys(names.tolist()))
    ]


def _mark(kind: str, style: Style, rows: Array) -> Mark:
    if kind in _SPANS:
        return _SPANS[kind](style, rows[::2], rows[1::2])
    return model.Curve(replace(style, width=0, marker=_POINTS[kind], size=5) if kind in _POINTS else style, *rows)


def marks(context: Context, kind: str, colours: LuaTable, label: str, *vectors: Array) -> list[Mark]:
    """The vectors are x and y, and for some kinds a second x and y."""
    rows, groups = np.array(vectors, float), _by_colour(context, colours, label)
    if kind == "line":
        groups = [(groups[0][0], slice(None))]
    return [_mark(kind, style, rows[:, places]) for style, places in groups]


def labels(
    context: Context, colours: LuaTable, texts: LuaTable, size: float, across: str, up: str, *vectors: Array
) -> list[Mark]:
    """The vectors are x, y and the angles in radians."""
    if across not in _ACROSS or up not in _UP:
        raise Refusal(f"itorch.Plot: text is aligned {' | '.join(_ACROSS)}, and then {' | '.join(_UP)}")
    rows, words = np.array(vectors, float), np.array(context.values.texts(texts))
    return [
        model.Labels(
            replace(style, size=size),
            rows[0, places],
            rows[1, places],
            tuple(words[places].tolist()),
            np.degrees(rows[2, places]),
            (across, _UP[up]),
        )
        for style, places in _by_colour(context, colours, "")
    ]


def figure(context: Context, marks: LuaTable, has_legend: bool, title: str = "", x: str = "", y: str = "") -> Figure:
    drawn, legend = tuple(context.values.sequence(marks)), "best" if has_legend else ""
    return Figure((Chart(drawn, title=title, x=Axis(x), y=Axis(y), grid=True, legend=legend),))


def show(context: Context, window: Window, figure: Figure) -> None:
    open_gallery(context).show(window, figure)


def save(context: Context, figure: Figure, path: str) -> None:
    """As in iTorch, a name with no extension that says otherwise gets HTML."""
    is_picture = path.lower().endswith(tuple(f".{kind}" for kind in FORMATS))
    open_gallery(context).save(File(path, "" if is_picture else "html").checked(), figure)


def html(figure: Figure) -> bytes:
    return pages.of_figure(figure)
