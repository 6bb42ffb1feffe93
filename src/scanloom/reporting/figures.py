"""The report's figures, as SVG text or PNG bytes."""

import io
import math
from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import ndimage

from scanloom.evaluation.fidelity import Restored
from scanloom.networks.genotype import CELL_KINDS, CellKind, Genotype
from scanloom.rendering.palette import class_colour

INK, ACCENT = "#1c2733", "#1f6fb2"
# For plots that show the user's text. Matplotlib would otherwise read a dollar sign as the start of a formula.
PLAIN_TEXT = matplotlib.rc_context({"text.parse_math": False})
CROP_SIDE = 96
MAX_PANELS_IN_A_ROW = 3
CELL_INPUTS = {"down": ("two cells back", "previous cell"), "up": ("skip", "cell below")}


def draw_curves(histories: Mapping[str, Mapping[str, Sequence[tuple[int, float]]]]) -> str:
    """`histories` holds each training's curves. A panel shows the curves that have the same name."""
    names = list(dict.fromkeys(name for curves in histories.values() for name in curves))
    across = min(len(names), MAX_PANELS_IN_A_ROW)
    down = math.ceil(len(names) / MAX_PANELS_IN_A_ROW)
    figure = Figure((3.3 * across, 2.5 * down), layout="constrained")
    for index, name in enumerate(names, 1):
        panel = figure.add_subplot(down, across, index)
        for title, curves in histories.items():
            panel.plot(*np.reshape(curves.get(name, []), (-1, 2)).T, marker=".", markersize=3, label=title)
        panel.set_title(name.replace("_", " "), fontsize=11)
        panel.set_xlabel("step")
        panel.spines[["top", "right"]].set_visible(False)
    if len(histories) > 1:
        figure.axes[0].legend(frameon=False)
    return render(figure, "svg").decode()


@PLAIN_TEXT
def draw_roc(curves: Mapping[str, tuple[list[float], list[float]]]) -> str:
    """`curves` holds each class's false and true positive rates."""
    figure = Figure((6.4, 4), layout="constrained")
    panel = figure.subplots()
    for index, (false_positives, true_positives) in enumerate(curves.values(), 1):
        panel.plot(false_positives, true_positives, color=class_colour(index))
    figure.legend(list(panel.lines), list(curves), loc="outside right center", frameon=False)
    panel.plot([0, 1], [0, 1], ":", color="#aab4be")
    panel.set(xlabel="1 - specificity", ylabel="sensitivity", aspect=1)
    panel.spines[["top", "right"]].set_visible(False)
    return render(figure, "svg").decode()


def draw_cells(genotype: Genotype) -> str:
    nodes = len(genotype.down)
    figure = Figure((4 + 1.9 * nodes, 3 + 1.1 * nodes), layout="constrained")
    for panel, kind in zip(figure.subplots(2), CELL_KINDS, strict=True):
        _draw_cell(panel, genotype, kind)
    return render(figure, "svg").decode()


def _draw_cell(panel: Axes, genotype: Genotype, kind: CellKind) -> None:
    """Each input and node is a horizontal line. Each edge is an arrow from its source's line down to its node."""
    nodes = genotype.nodes(kind)
    names = [*CELL_INPUTS[kind], *(f"node {n}" for n in range(len(nodes)))]
    end = len(nodes) + 0.8
    for state, name in enumerate(names):
        start = max(state - 1, 0)
        users = [n + 1 for n, edges in enumerate(nodes) if any(edge.source == state for edge in edges)]
        panel.plot([start, end if state > 1 else max(users, default=0)], [state, state], color="#aab4be", zorder=0)
        box = {"boxstyle": "round,pad=0.4", "facecolor": "#dcebf7" if state > 1 else "#eceff2", "edgecolor": "none"}
        panel.text(start, state, name, ha="center", va="center", bbox=box, color=INK)
    for node, edges in enumerate(nodes):
        for index, edge in enumerate(reversed(edges)):
            offset = 0.1 * index - 0.05 if len(edges) > 1 else 0
            x = node + 1 + offset
            arrow = {"arrowstyle": "-|>", "color": ACCENT, "shrinkA": 0, "shrinkB": 10}
            panel.annotate("", (x, node + 2), (x, edge.source), arrowprops=arrow)
            panel.plot([min(x, node + 1), max(x, node + 1)], [edge.source] * 2, color="#aab4be", zorder=0)
            panel.text(x - 0.03, edge.source - 0.06, edge.operation, ha="right", va="bottom", fontsize=8, color=ACCENT)
    panel.plot([end, end], [2, len(names) - 1], color="#aab4be")
    panel.text(end + 0.05, (len(names) + 1) / 2, "joined", va="center", color=INK)
    panel.set(title=f"{kind} cell", xlim=(-0.5, end + 0.5), ylim=(len(names) - 0.5, -0.7))
    panel.axis("off")


def draw_restored(planes: Restored, title: str, *, is_slice: bool) -> bytes:
    """The part of a slice with the most contrast, as it was and as it was restored."""
    contrast = ndimage.uniform_filter(ndimage.gaussian_gradient_magnitude(planes.real, 2), CROP_SIDE, mode="constant")
    centre = np.unravel_index(contrast.argmax(), contrast.shape)
    starts = [max(position - CROP_SIDE // 2, 0) for position in centre]
    window = tuple(slice(start, start + CROP_SIDE) for start in starts)
    figure = Figure((9.6, 3.6), layout="constrained")
    for panel, name, plane in zip(figure.subplots(1, 3), ("scan", "bicubic", title), planes, strict=True):
        panel.imshow(
            np.rot90(plane[window], 1 if is_slice else 0), cmap="gray", vmin=0, vmax=1, interpolation="nearest"
        )
        panel.set_title(name, fontsize=11)
        panel.axis("off")
    return render(figure, "png")


def render(figure: Figure, kind: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=kind, dpi=100)
    return file.getvalue()
