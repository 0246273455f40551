"""The `gnuplot` package. Lua sorts the arguments into series: a label, a style, and then tensors."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from threpl.bridge.context import Context
from threpl.bridge.quirks import LuaTable
from threpl.bridge.services import Refusal
from threpl.bridge.services.runtime.pictures import open_gallery
from threpl.bridge.values import decode
from threpl.core.dtypes import Array
from threpl.core.memory import on_host
from threpl.pictures.gallery import File
from threpl.pictures.gnuplot import settings
from threpl.pictures.gnuplot.plotter import Plotter
from threpl.pictures.model import Solid


def _series(context: Context, table: LuaTable) -> Iterator[tuple[str, str, list[Array]]]:
    for entry in context.values.sequence(table):
        label, style, *tensors = context.values.sequence(entry)
        if not all(tensor.count for tensor in tensors):
            raise Refusal("gnuplot: cannot plot an empty tensor")
        yield decode(label), decode(style), [on_host(tensor.array).astype(float) for tensor in tensors]


def _sizes(arrays: list[Array]) -> str:
    return " and ".join("x".join(map(str, array.shape)) for array in arrays)


def plotter(context: Context) -> Plotter:
    return Plotter(open_gallery(context))


def catch_up(context: Context) -> None:
    open_gallery(context).catch_up()


def plot(context: Context, plotter: Plotter, table: LuaTable) -> None:
    plotter.begin()
    for label, style, arrays in _series(context, table):
        if any(array.ndim > 2 or len(array) != len(arrays[0]) for array in arrays):
            raise Refusal(f"gnuplot: expected vectors or matrices with a row for each point, got {_sizes(arrays)}")
        x, *others = (array.reshape(len(array), -1) for array in arrays)
        if others:
            plotter.add_curve(label, x, others[0], style)
        elif x.shape[1] > 1:
            plotter.add_curve(label, x[:, :1], x[:, 1:], style)
        else:
            plotter.add_curve(label, np.arange(1.0, len(x) + 1)[:, None], x, style)
    plotter.end()


def plot_solids(context: Context, plotter: Plotter, table: LuaTable, rank: int) -> None:
    """Surfaces if the rank is 2, and clouds of points if it is 1."""
    plotter.begin()
    for label, _, arrays in _series(context, table):
        if any(array.ndim != rank or array.shape != arrays[0].shape for array in arrays):
            raise Refusal(f"gnuplot: expected {('vectors', 'matrices')[rank - 1]} of one size, got {_sizes(arrays)}")
        if len(arrays) == 1:
            arrays[:0] = np.indices(arrays[0].shape) + 1.0
        style = plotter.next_style(label)
        plotter.add(Solid(replace(style, width=0) if rank == 1 else style, *arrays))
    plotter.end()


def imagesc(plotter: Plotter, matrix: Array, palette: str) -> None:
    plotter.begin()
    plotter.set_palette(palette)
    plotter.end(matrix.astype(float))


def label(plotter: Plotter, place: str, text: str) -> None:
    chart = plotter.chart
    plotter.change(replace(chart, title=text) if place == "title" else settings.with_axis(chart, place, label=text))


def logscale(plotter: Plotter, is_on: bool) -> None:
    if plotter.chart.y.log != is_on:
        plotter.change(settings.with_axis(plotter.chart, "y", log=is_on))


def raw(plotter: Plotter, commands: str) -> None:
    plotter.obey(commands)


def send_to(plotter: Plotter, path: str, kind: str) -> None:
    plotter.send_to(File(path, kind).checked())


def log_to(plotter: Plotter, path: str) -> None:
    """A logger's file is a by-product, so a failure to write it is only a warning."""
    plotter.send_to(File(path, "eps"))


def figprint(plotter: Plotter, path: str) -> None:
    plotter.print_to(path)


def flush(plotter: Plotter) -> None:
    plotter.flush()


def close(plotter: Plotter) -> None:
    plotter.close()
