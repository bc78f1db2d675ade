"""The chart of docs/peers.md: accuracy on every task, and the costs on one."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.peers.contenders import BARE, LLAMA_INDEX, OURS, PEERS, RATEL, SEMANTIC_ROUTER, Entry
from bench.peers.measure import IN_FULL, Standing
from bench.peers.processor import processor
from bench.shared.tables import rounded

COLOURS = {OURS: "#0072b2", SEMANTIC_ROUTER: "#e69f00", LLAMA_INDEX: "#009e73", RATEL: "#cc79a7", BARE: "#999999"}
COSTS = {"p50": "p50, ms", "p99": "p99, ms", "build": "build, s", "start_up": "start-up, s", "memory": "memory, MB"}
STYLE = {"font.size": 9, "axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 10}


def draw(outcomes: list[Standing], file: Path) -> None:
    with rc_context(STYLE):
        figure = Figure(figsize=(11, 8.5), layout="constrained")
        upper, lower = figure.subfigures(2, height_ratios=[5, 4])
        upper.suptitle("Accuracy in percent, each peer with its best settings: further right is better", weight="bold")
        for axes, field in zip(upper.subplots(1, 2, sharey=True), ("top1", "recall"), strict=True):
            _dots(axes, outcomes, field)
        upper.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)

        outcome = next(each for each in outcomes if each.task.folder.name == IN_FULL and each.task.taught)
        lower.suptitle(f"Costs on {outcome.task} a skill, on {processor()}: shorter is better", weight="bold")
        panels = {
            title: {entry: getattr(cost, field) for entry, cost in outcome.costs.items()}
            for field, title in COSTS.items()
        }
        panels["install, MB"] = {entry: entry.megabytes for entry in outcome.costs}
        for axes, (title, values) in zip(lower.subplots(1, len(panels), sharey=True), panels.items(), strict=True):
            _bars(axes, title, values)
        figure.savefig(file, dpi=110)


def _dots(axes: Axes, outcomes: list[Standing], field: str) -> None:
    tasks = [str(each.task) for each in outcomes]
    for peer, marker in zip(PEERS, "s^D", strict=True):
        values = [getattr(each.peers[peer].test, field) for each in outcomes]
        axes.scatter(values, tasks, 28, COLOURS[peer], marker, label=peer.name, alpha=0.85)
    axes.scatter([getattr(each.ours, field) for each in outcomes], tasks, 45, COLOURS[OURS], label=OURS.name)
    axes.set(title="top-1" if field == "top1" else "recall at 5", ylim=(len(tasks) - 0.5, -0.5), axisbelow=True)
    axes.grid(color="#e5e5e5")


def _bars(axes: Axes, title: str, values: dict[Entry, float | None]) -> None:
    colours = [COLOURS[entry.contender] for entry in values]
    bars = axes.barh([*map(str, values)], [value or 0 for value in values.values()], color=colours)
    axes.bar_label(bars, [rounded(value) if value else "" for value in values.values()], padding=2)
    axes.set(title=title, xticks=[], xmargin=0.35, ylim=(len(values) - 0.5, -0.5))
    axes.spines.bottom.set_visible(False)
