"""The report's charts as inline SVG. No text from mail ever goes into one."""

import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from statistics import median
from typing import Concatenate, ParamSpec

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from spamnb.evaluation.curves import Curve, reliability, roc
from spamnb.evaluation.metrics import measure, scores_of
from spamnb.evaluation.protocols import Trial
from spamnb.models.base import CLASSES

Data = ParamSpec("Data")

_INK, _GRID = "#4b5563", "#e8eaee"
_CLASS_COLOURS = {"ham": "#1f6fb2", "unsure": "#b7791f", "spam": "#c8402f"}
_KIND_COLOURS = ["#3f3d9e", "#e08a00", "#009e73", "#cc5fa0", "#4aa8e0", "#8a5a2b", "#6b7280"]
_STYLE = {
    "svg.fonttype": "none",
    "font.size": 10,
    "text.color": _INK,
    "axes.labelcolor": _INK,
    "axes.edgecolor": "#b8bec8",
    "axes.prop_cycle": f"cycler(color={_KIND_COLOURS})".replace("#", ""),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": _GRID,
    "xtick.color": _INK,
    "ytick.color": _INK,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 6,
    "ytick.major.pad": 6,
    "lines.linewidth": 1.8,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
_WIDTH, _HEIGHT = 5.4, 3.8
_BINS = 60
# Uncalibrated log odds run into the thousands, which would squeeze all that matters into one bin.
_WIDEST_LINEAR = 40


def _chart(draw: Callable[Concatenate[Axes, Data], None]) -> Callable[Data, str]:
    """Give `draw` its axes, and return what it drew as an element of a page."""

    @wraps(draw)
    def svg(*data: Data.args, **named: Data.kwargs) -> str:
        file = io.StringIO()
        with style.context(["default", _STYLE | {"svg.hashsalt": draw.__name__}]):
            figure = Figure((_WIDTH, _HEIGHT), layout="constrained")
            axes = figure.add_subplot()
            draw(axes, *data, **named)
            axes.minorticks_off()
            if len(axes.get_legend_handles_labels()[1]) > 1:
                figure.legend(loc="outside upper center", ncols=4)
            figure.savefig(file, format="svg", transparent=True)
        # The groups' names would repeat from chart to chart, and the page chooses the font.
        body = re.sub(r'(?<=<g) id="[^"]*"', "", file.getvalue().partition("</metadata>")[2])
        label = f"{axes.get_ylabel()} against {axes.get_xlabel()}"
        box = f"0 0 {72 * _WIDTH:g} {72 * _HEIGHT:g}"
        return f'<svg viewBox="{box}" role="img" aria-label="{label}">{body}'

    return svg


@_chart
def roc_chart(axes: Axes, trials: Mapping[str, Sequence[Trial]]) -> None:
    for kind, tested in trials.items():
        result = measure(tested)
        points = roc(tested)
        if not points:
            _say(axes, "This needs both ham and spam among the messages tested.")
            return
        [line] = axes.plot(*zip(*points, strict=True), label=kind, clip_on=False)
        chosen = (result["ham_lost"], 1 - result["recall"])
        axes.plot(*chosen, "o", c=line.get_color(), ms=8, mec="white", clip_on=False, zorder=3)
    _log_percent(axes, axes.xaxis, 1 / result["messages"]["ham"])
    _log_percent(axes, axes.yaxis, 1 / result["messages"]["spam"])
    axes.set(xlabel="ham lost", ylabel="spam missed")


@_chart
def score_chart(axes: Axes, trials: Sequence[Trial]) -> None:
    lower = median(trial.calibration.ham_threshold for trial in trials)
    upper = median(trial.calibration.spam_threshold for trial in trials)
    scores = {label: scores_of(trials, label) for label in CLASSES}
    everything = [lower - 1, upper + 1, *scores["ham"], *scores["spam"]]
    ends = np.array([min(everything), max(everything)])
    if abs(ends).max() > _WIDEST_LINEAR:
        axes.set_xscale("symlog", linthresh=10)
    scale = axes.xaxis.get_transform()
    low, high = scale.transform(1.01 * ends)
    edges = scale.inverted().transform(np.linspace(low, high, _BINS + 1))
    tallest = 10
    for label in CLASSES:
        counts, colour = np.histogram(scores[label], edges)[0], _CLASS_COLOURS[label]
        axes.stairs(counts, edges, fill=True, color=colour, alpha=0.6, label=label)
        tallest = max(tallest, counts.max())
    if lower < upper:
        band = f"unsure: {lower:+.1f} to {upper:+.1f}"
        axes.axvspan(lower, upper, color=_CLASS_COLOURS["unsure"], alpha=0.15, lw=0, label=band)
    for threshold in {lower, upper}:
        axes.axvline(threshold, color=_INK, lw=1, ls="--")
    axes.set(xlabel="log odds of spam", ylabel="messages", ylim=(0.7, 1.3 * tallest), yscale="log")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:,g}")


@_chart
def learning_chart(axes: Axes, curves: Mapping[str, Curve]) -> None:
    for kind, points in curves.items():
        axes.plot(*zip(*points, strict=True), "o-", label=kind, clip_on=False)
    sizes, errors = zip(*(point for points in curves.values() for point in points), strict=True)
    _log_percent(axes, axes.yaxis, min(filter(None, errors), default=0.01))
    axes.set_xlim(max(min(sizes), 0.5) / 2, max(*sizes, 1) * 2)
    axes.set(xlabel="messages learned", ylabel="error rate", xscale="log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter("{x:,g}")


@_chart
def calibration_chart(axes: Axes, trials: Mapping[str, Sequence[Trial]]) -> None:
    axes.plot([0, 1], [0, 1], color=_INK, lw=1, ls="--")
    for kind, tested in trials.items():
        bands = reliability(tested)
        if not bands:
            _say(axes, "No model had learned both ham and spam.")
            return
        stated, seen, sizes = zip(*bands, strict=True)
        [line] = axes.plot(stated, seen, label=kind, clip_on=False)
        areas = 12 + 25 * np.log10(sizes)
        axes.scatter(stated, seen, areas, line.get_color(), ec="white", clip_on=False, zorder=3)
    axes.set(xlabel="stated probability of spam", ylabel="share that was spam")
    axes.set(xlim=(0, 1), ylim=(0, 1))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:.0%}")


def _log_percent(axes: Axes, axis: Axis, least: float) -> None:
    """A log scale for shares down to `least`, with a step to zero, where a good filter lies."""
    powers = [10.0**power for power in range(math.floor(math.log10(least)), 1)]
    set_scale = axes.set_xscale if axis is axes.xaxis else axes.set_yscale
    set_scale("symlog", linthresh=powers[0], linscale=0.4)
    axis.set_ticks([0, *powers], ["0", *(f"{100 * power:g}%" for power in powers)])
    axes.set(**{"xlim" if axis is axes.xaxis else "ylim": (0, 1)})


def _say(axes: Axes, reason: str) -> None:
    axes.clear()
    axes.set_axis_off()
    axes.text(0.5, 0.5, reason, ha="center", transform=axes.transAxes)
