"""Draws which component acts when: along episodes, and on a t-SNE map of the states.

usage: draw_specialisation.py ROLLOUTS.csv PICTURE.png, with the file of `hmp rollout`
It needs scikit-learn and Matplotlib.
"""

import csv
import sys

import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from sklearn.preprocessing import StandardScaler

with open(sys.argv[1], newline="", encoding="utf-8") as file:
    rows = list(csv.DictReader(file))
observed = [name for name in rows[0] if name.startswith("observation_")]
states = StandardScaler().fit_transform([[float(row[name]) for name in observed] for row in rows])
places = TSNE(random_state=0).fit_transform(states)
moments = np.array([[float(row["time_s"]), float(row["episode"])] for row in rows])
labels = np.array([f"{row['distribution']} ({row['component']})" for row in rows])

figure = Figure(figsize=(10, 3.6), layout="constrained")
timeline, state_map = figure.subplots(1, 2, width_ratios=[3, 2])
for label in sorted(set(labels)):
    acting = labels == label
    timeline.scatter(*moments[acting].T, marker="|", s=600, label=f"{label}: {acting.mean():.0%}")
    state_map.scatter(*places[acting].T, s=5)
timeline.set(xlabel="seconds", ylabel="episode", yticks=np.unique(moments[:, 1]), ymargin=0.15)
state_map.set(title="states, by t-SNE", xticks=[], yticks=[])
figure.legend(loc="outside upper left", ncols=4, markerscale=0.4, frameon=False)
figure.savefig(sys.argv[2], dpi=90)
