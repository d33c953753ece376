"""The races as one picture. Importing this needs matplotlib."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .markdown import size
from .races import RACES, Lap

GOOD_DICE = 0.95


def draw(races: Mapping[str, Sequence[Lap]], path: Path) -> None:
    """Time against size, with a panel for each race."""
    methods = dict.fromkeys(lap.method for laps in races.values() for lap in laps)
    styles = {
        method: {"color": f"C{index}", "linestyle": "-" if method.startswith("gpuseg") else "--"}
        for index, method in enumerate(methods)
    }
    figure = Figure(figsize=(12, 4.4), layout="constrained")
    panels = figure.subplots(1, len(races), sharey=True)
    for ax, (name, laps) in zip(panels, races.items(), strict=True):
        ax.set(title=RACES[name].title, xscale="log", yscale="log")
        _draw_race(ax, laps, styles)
    panels[0].set_ylabel("seconds")
    keys = [Line2D([], [], label=method, **style) for method, style in styles.items()]
    keys.append(Line2D([], [], color="k", marker="x", linestyle="", label=f"Dice below {GOOD_DICE}"))
    figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(path, dpi=100)


def _draw_race(ax: Axes, laps: Sequence[Lap], styles: Mapping[str, Mapping[str, str]]) -> None:
    for method, style in styles.items():
        own = [lap for lap in laps if lap.method == method]
        ax.plot([math.prod(lap.shape) for lap in own], [lap.seconds for lap in own], **style)
    for lap in laps:
        marker = "o" if lap.dice >= GOOD_DICE else "x"
        ax.plot(math.prod(lap.shape), lap.seconds, marker, color=styles[lap.method]["color"])
    ticks = {math.prod(lap.shape): size(lap.shape) for lap in laps}
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.set_xticks([], minor=True)
    ax.grid(alpha=0.3)
