"""Draws a sweep's learning curves: each variant's mean over seeds, and their range.

usage: draw_sweep.py OUT/NAME.csv PICTURE.png, with the file and the runs of `hmp sweep`
It needs Matplotlib.
"""

import csv
import math
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


results = Path(sys.argv[1])
runs: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # by task and variant
for row in rows_of(results):
    if row["status"] == "done":
        runs[row["task"]][row["variant"]].add(row["run"])

rows = math.ceil(len(runs) / 4)
figure = Figure(figsize=(10, 0.4 + 2.2 * rows), layout="constrained")
for place, (task, variants) in enumerate(runs.items(), 1):
    chart = figure.add_subplot(rows, math.ceil(len(runs) / rows), place)
    for variant, folders in variants.items():
        curves = [rows_of(results.parent / folder / "eval.csv") for folder in sorted(folders)]
        length = min(map(len, curves))
        steps = [int(point["env_steps"]) for point in curves[0][:length]]
        returns = np.array([[float(p["return_mean"]) for p in curve[:length]] for curve in curves])
        chart.plot(steps, returns.mean(axis=0), label=variant)
        chart.fill_between(steps, returns.min(axis=0), returns.max(axis=0), alpha=0.12)
    chart.set_title(task, fontsize="medium", parse_math=False)
    chart.xaxis.set_major_formatter(EngFormatter(sep=""))
legend = figure.legend(*chart.get_legend_handles_labels(), loc="outside lower center", ncols=8)
for text in legend.get_texts():
    text.set_parse_math(False)
figure.savefig(sys.argv[2], dpi=90)
