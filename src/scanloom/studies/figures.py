"""A study's plots."""

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from scanloom.rendering.palette import class_colour
from scanloom.reporting.figures import INK, PLAIN_TEXT
from scanloom.studies.results import Results


@PLAIN_TEXT
def draw_violins(results: Results) -> Figure:
    figure = Figure((9, 1 + 0.55 * len(results.arms)), layout="constrained")
    panel = figure.subplots()
    for index, arm in enumerate(results.arms):
        if np.ptp(arm.by_patient):
            violin = panel.violinplot(arm.by_patient, [index], orientation="horizontal", widths=0.85, showextrema=False)
            matplotlib.artist.setp(violin["bodies"], facecolor=class_colour(index + 1), alpha=0.45)
        panel.plot(arm.by_patient, np.full(len(arm.by_patient), index), ".", color=INK, markersize=4, alpha=0.6)
        panel.plot(arm.score.mean, index, "|", color=INK, markersize=18)
    panel.set_yticks(range(len(results.arms)), [arm.title for arm in results.arms])
    panel.set(
        xlabel=f"{results.measure.capitalize()} of each patient, and the mean", ylim=(len(results.arms) - 0.5, -0.5)
    )
    panel.spines[["top", "right"]].set_visible(False)
    return figure


@PLAIN_TEXT
def draw_mean_curves(results: Results) -> Figure:
    figure = Figure((9, 3.2 + 0.12 * len(results.arms)), layout="constrained")
    for panel, name in zip(figure.subplots(1, 2), results.arms[0].curves, strict=True):
        for index, arm in enumerate(results.arms, 1):
            panel.plot(*np.reshape(arm.curves[name], (-1, 2)).T, ".-", markersize=3, color=class_colour(index))
        panel.set(title=name.replace("_", " "), xlabel="training step")
        panel.spines[["top", "right"]].set_visible(False)
    titles = [arm.title for arm in results.arms]
    figure.legend(figure.axes[0].lines, titles, loc="outside lower center", ncols=2, frameon=False)
    return figure
