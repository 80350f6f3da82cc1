"""Draws each variant's mean return under each of a sweep's evaluations, with a row for each task.

usage: draw_evaluations.py OUT/NAME-summary.csv PICTURE.png, with the summary of `hmp sweep`
It needs Matplotlib.
"""

import csv
import sys
from collections import defaultdict

from matplotlib.figure import Figure

means: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
with open(sys.argv[1], newline="", encoding="utf-8") as file:
    for row in csv.DictReader(file):
        if row["task"] != "all" and row["mean"]:
            means[row["task"]][row["variant"]][row["evaluation"]] = float(row["mean"])

figure = Figure(figsize=(10, 2.8 * len(means)), layout="constrained")
for place, (task, variants) in enumerate(means.items(), 1):
    chart = figure.add_subplot(len(means), 1, place)
    for variant, returns in variants.items():
        chart.plot(list(returns), list(returns.values()), "o", label=variant)
    chart.set_title(task, fontsize="medium", parse_math=False)
    chart.tick_params("x", labelrotation=20, labelsize="small")
    chart.grid(axis="x", alpha=0.3)
    chart.legend()
figure.savefig(sys.argv[2], dpi=90)
