"""An experiment's figures: the means above, and the paired differences below."""

import io
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unbraid.lab.experiments.planning import Plan
from unbraid.lab.experiments.summary import BOTH, Estimate, roles

MEASURE_TITLES = {
    "sdr": "SDR (dB)",
    "si": "SI (dB)",
    "sr": "SR (dB)",
    "consonant_bases": "Consonant bases",
    "learning_cpu_seconds": "Learning a pair (CPU s)",
    "separating_cpu_seconds": "Separating (CPU s)",
}
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"  # Okabe and Ito's
_MARKERS = "osD^vP"


def draw(plan: Plan, estimates: Sequence[Estimate]) -> dict[str, bytes]:
    """Return a PNG for each of the experiment's axes."""
    figures = {}
    for axis in dict.fromkeys(estimate.axis for estimate in estimates):
        png, own = io.BytesIO(), [estimate for estimate in estimates if estimate.axis == axis]
        _figure(plan, own).savefig(png, format="png", dpi=130)
        figures[axis] = png.getvalue()
    return figures


def _figure(plan: Plan, estimates: Sequence[Estimate]) -> Figure:
    experiment = plan.experiment
    columns = list(product(experiment.plotted, roles(plan) if experiment.by_speaker else [BOTH]))
    rows = 1 + any(estimate.minus for estimate in estimates)
    figure = Figure((max(4.4 * len(columns), 7), 3.2 * rows + 0.8), layout="constrained")
    panels = figure.subplots(rows, len(columns), squeeze=False)
    methods = list(dict.fromkeys(estimate.method for estimate in estimates))
    for column, (measure, speaker) in enumerate(columns):
        shown = [e for e in estimates if (e.measure, e.speaker) == (measure, speaker)]
        title = MEASURE_TITLES[measure]
        _panel(panels[0, column], [e for e in shown if not e.minus], methods, title)
        panels[0, column].set_title(
            "Both speakers" if speaker == BOTH else f"{speaker.title()} speaker"
        )
        if rows > 1:
            _panel(panels[1, column], [e for e in shown if e.minus], methods, f"Δ {title}")
            panels[1, column].axhline(0, color="0.3", linewidth=0.8)
    figure.suptitle(experiment.title)
    options = plan.options
    figure.supxlabel(
        f"Mean ± standard error, n = {shown[0].n}; differences are paired. Pairs: "
        f"{len(plan.pairs)}, starts: {options.starts}, iterations: {options.iterations}.",
        fontsize="small",
    )
    return figure


def _panel(axes: Axes, estimates: Sequence[Estimate], methods: list[str], title: str) -> None:
    """Values stand at even steps, which suits λ and the FFT size as well as the rest."""
    xs = sorted({estimate.x for estimate in estimates})
    lines: defaultdict[tuple[str, str], list[Estimate]] = defaultdict(list)
    for estimate in sorted(estimates, key=lambda estimate: estimate.x):
        lines[estimate.method, estimate.minus].append(estimate)
    for number, ((method, minus), line) in enumerate(lines.items()):
        style = methods.index(method) % len(_COLOURS)
        again = method in [earlier for earlier, _ in list(lines)[:number]]
        axes.errorbar(
            [xs.index(e.x) + 0.06 * (number - (len(lines) - 1) / 2) for e in line],
            [e.mean for e in line],
            [e.standard_error or 0 for e in line],
            label=f"{method} − {minus}" if minus else method,
            color=_COLOURS[style],
            marker=_MARKERS[style],
            markerfacecolor="white" if again else _COLOURS[style],
            linestyle="--" if again else "-",
            capsize=3,
        )
    axes.set_xticks(range(len(xs)), [f"{x:g}" for x in xs], fontsize="small")
    axes.set(xlabel=estimates[0].axis, ylabel=title, xlim=(-0.5, len(xs) - 0.5))
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
