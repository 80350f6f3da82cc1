"""Benchmarks hmp beside its peers, and ends in Markdown tables with every seed.

Each result is kept in build/bench/results.jsonl, so an interrupted run carries on where it stopped.
hmp's results are tied to its binary and the peers' to their sources, and both to this machine.
"""

import argparse
import hashlib
import json
import os
import platform
import re
import sys
from pathlib import Path
from statistics import geometric_mean, median

import chaos as chaos_run
import load
import measure
import viewing

HEADLINE = {"cartpole-swingup": 800, "cheetah-run": 600, "walker-walk": 900}
# Not among the tasks that `fast` was tuned on.
HELD_OUT = {
    "cartpole-balance_sparse": 950,
    "reacher-easy": 900,
    "walker-stand": 900,
    "cartpole-balance": 950,
}
HARDER = {"walker-run": 700, "quadruped-walk": 900}
# A task, its goal, its minutes, how many of the seeds it takes, and what else to show of it.
SUITES = [
    *(
        (f"metaworld/{name}-v3", "stop_at_success=0.9", 10, None, ["success"])
        for name in ("reach", "drawer-open", "window-open", "door-open")
    ),
    ("metaworld/push-v3", "stop_at_success=0.7", 20, None, ["success"]),
    ("anymal-run", "stop_at_return=3300", 30, None, ["mean_speed", "episode_steps"]),
    ("anymal-track", "stop_at_return=3250", 30, 1, ["mean_velocity_error", "episode_steps"]),
    ("gym/Hopper-v5", "stop_at_return=2800", 10, None, []),
    ("gym/HalfCheetah-v5", "stop_at_return=8000", 10, None, []),
    ("gym/Ant-v5", "stop_at_return=4000", 10, None, []),
    ("humanoid-stand", "stop_at_return=700", 60, 1, []),
]
EFFICIENT = ["cartpole-swingup", "cheetah-run", "finger-spin", "walker-walk"]
SHAPES = ["small", "paper", "humanoid"]
ACTOR_TASKS = ["walker-walk", "quadruped-walk", "hopper-hop", "cheetah-run"]
LIMIT_SECONDS, HARDER_LIMIT_SECONDS = 120, 600


def cpu_name():
    info = Path("/proc/cpuinfo").read_text()
    facts = (re.search(rf"^{key}\s*: (.*)", info, re.M) for key in ("model name", "cpu family"))
    return (
        ", family ".join(fact[1] for fact in facts if fact)
        + f", {len(os.sched_getaffinity(0))} cores"
    )


class Results:
    def __init__(self, path):
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = path.read_text().splitlines(keepends=True) if path.exists() else []
        whole = [line for line in lines if line.endswith("\n")]  # a kill may cut the last one short
        path.write_text("".join(whole))
        self.known = dict(map(json.loads, whole))
        self.versions = {
            "hmp": self.fingerprint([Path(measure.HMP)]),
            "peer": self.fingerprint(sorted(measure.PEERS.glob("*.py"))),
        }

    @staticmethod
    def fingerprint(files):
        machine = f"{platform.node()} {cpu_name()}".encode()
        return hashlib.sha256(machine + b"".join(map(Path.read_bytes, files))).hexdigest()[:12]

    def __call__(self, function, *arguments, repeat=0):
        side = "peer" if function.__name__.startswith("peer") else "hmp"
        name = " ".join(map(str, (function.__name__, *arguments)))
        key = f"{self.versions[side]} {name} #{repeat}"
        if key not in self.known:
            self.known[key] = function(*arguments)
            print(name, self.known[key], file=sys.stderr, flush=True)
            with self.path.open("a") as file:
                file.write(json.dumps([key, self.known[key]]) + "\n")
        return self.known[key]


def table(title, heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def middle(runs, key):
    return median(run[key] for run in runs)


def each(runs, key, form="{:.0f}", scale=1):
    """Every run's figure; '>' marks one that ran out of time."""
    marked = key in ("seconds", "steps")
    return ", ".join(
        (">" if marked and not run.get("reached", True) else "") + form.format(run[key] / scale)
        for run in runs
    )


def steps(runs):
    return each(runs, "steps", "{:.0f}k", 1000)


def race(get, seeds, title, scores):
    rows, ratios = [], []
    for task, score in scores.items():
        ours = [get(measure.train_to_score, task, score, seed, LIMIT_SECONDS) for seed in seeds]
        theirs = [get(measure.peer_to_score, task, score, seed, LIMIT_SECONDS) for seed in seeds]
        ratios.append(middle(theirs, "seconds") / middle(ours, "seconds"))
        rows.append(
            [
                f"{task} {score}",
                each(ours, "seconds", "{:.2f}"),
                steps(ours),
                each(ours, "fresh"),
                each(theirs, "seconds", "{:.1f}"),
                steps(theirs),
                f"{ratios[-1]:.1f}x",
            ]
        )
    rows.append(["geometric mean", *[""] * 5, f"**{geometric_mean(ratios):.1f}x**"])
    heading = [
        "score",
        "hmp, s",
        "its steps",
        "on 20 fresh episodes",
        "JAX SAC, s",
        "its steps",
        "sooner",
    ]
    return table(title, heading, rows)


def headline(get, seeds):
    return race(get, seeds, "Time to a score", HEADLINE)


def held_out(get, seeds):
    return race(get, seeds, "Time to a score on other tasks", HELD_OUT)


def mixture(get, seeds):
    rows = []
    for task, score in HEADLINE.items():
        nkcd, lone = (
            [
                get(measure.train_to_score, task, score, seed, LIMIT_SECONDS, *policy)
                for seed in seeds
            ]
            for policy in ([], ["policy=gaussian"])
        )
        ratio = middle(nkcd, "steps") / middle(lone, "steps")
        rows.append([f"{task} {score}", steps(nkcd), steps(lone), f"{ratio:.2f}"])
    return table(
        "NKCD against a lone Gaussian", ["score", "NKCD's steps", "the Gaussian's", "ratio"], rows
    )


def harder(get, seeds):
    rows = []
    for task, score in HARDER.items():
        runs = [
            get(measure.train_to_score, task, score, seed, HARDER_LIMIT_SECONDS) for seed in seeds
        ]
        rows.append([f"{task} {score}", each(runs, "seconds"), steps(runs), each(runs, "fresh")])
    return table("Harder tasks", ["score", "seconds", "steps", "on 20 fresh episodes"], rows)


def suites(get, seeds):
    rows = []
    for task, goal, minutes, most_seeds, keys in SUITES:
        limit = f"max_seconds={60 * minutes}"
        runs = [get(measure.train, task, seed, goal, limit) for seed in seeds[:most_seeds]]
        more = "; ".join(f"{key} {each(runs, key, '{:.4g}')}" for key in keys)
        rows.append([task, goal, each(runs, "seconds"), steps(runs), each(runs, "fresh"), more])
    heading = ["task", "goal", "seconds", "steps", "on 20 fresh episodes", "and there"]
    return table("Other suites", heading, rows)


def every_actor(get, _):
    """Short, noisy timings, of which it lists the worst."""
    lines = measure.output_of(measure.HMP, "tasks", "--json").splitlines()
    runs = {
        task: get(measure.hmp_json, "bench", "actor", task, "--seconds", 0.6)
        for task in (json.loads(line)["name"] for line in lines)
    }
    slow = sorted(runs, key=lambda task: runs[task]["share_of_raw"])
    rows = []
    for task in (task for task in slow if runs[task]["share_of_raw"] < 0.85):
        ours, share = runs[task]["steps_per_s"], runs[task]["share_of_raw"]
        theirs = get(measure.peer_environment, task)["steps_per_s"]
        against = [f"{theirs:,.0f}", f"{ours / theirs:.1f}x"] if theirs else ["", ""]
        rows.append([task, f"{ours:,.0f}", f"{share:.0%}", *against])
    title = f"Actors below 85% of bare physics, of {len(runs)}"
    return table(title, ["task", "steps/s", "share", "Python's", "faster"], rows)


def efficient(get, seeds):
    rows = []
    for task in EFFICIENT:
        runs = [
            get(measure.train, task, seed, "--preset", "efficient", "steps=250000")
            for seed in seeds
        ]
        rows.append(
            [
                task,
                each(runs, "fresh"),
                f"{middle(runs, 'fresh'):.0f}",
                f"{middle(runs, 'seconds'):.0f}",
            ]
        )
    return table(
        "`efficient` at 250k steps", ["task", "on 20 fresh episodes", "median", "seconds"], rows
    )


def learner(get, seeds):
    rows = []
    for shape in SHAPES:
        ours, alone = (
            [get(measure.hmp_json, "bench", "learner", shape, *threads, repeat=i) for i in seeds]
            for threads in ([], ["--threads", 1])
        )
        theirs = [get(measure.peer_update, shape, repeat=i) for i in seeds]
        ms = middle(ours, "ms_per_update")
        rows.append(
            [
                shape,
                *(each(runs, "ms_per_update", "{:.2f}") for runs in (ours, theirs)),
                f"{middle(theirs, 'ms_per_update') / ms:.1f}x",
                f"{middle(alone, 'ms_per_update') / ms:.2f}x",
                f"{middle(ours, 'label_ms') / ms:.0%}",
                f"{middle(ours, 'gflops'):.0f}",
                f"{middle(ours, 'gflops') / middle(ours, 'sgemm_gflops'):.0%}",
            ]
        )
    heading = [
        "shape",
        "hmp, ms",
        "JAX, ms",
        "faster",
        "against one thread",
        "labelling",
        "GFLOP/s",
        "of sgemm's rate",
    ]
    return table("The learner's update", heading, rows)


def actors(get, seeds):
    rows = []
    for task in ACTOR_TASKS:
        runs = [get(measure.hmp_json, "bench", "actor", task, repeat=i) for i in seeds]
        rows.append(
            [
                task,
                f"{middle(runs, 'steps_per_s'):,.0f}",
                f"{middle(runs, 'raw_steps_per_s'):,.0f}",
                each(runs, "share_of_raw", "{:.0%}"),
            ]
        )
    return table("Actors", ["task", "steps/s", "bare physics", "share"], rows)


def system(get, seeds):
    starts = [get(measure.first_update, "cartpole-swingup", repeat=i) for i in seeds]
    memory = get(measure.memory, "walker-walk", 1_000_000)
    rows = [
        ["seconds to the first update, cartpole-swingup", each(starts, "seconds", "{:.2f}")],
        [
            "MB of all processes, walker-walk: replay full, 25% later, peak",
            ", ".join(f"{memory[key]:.0f}" for key in ("full", "later", "peak")),
        ],
    ]
    return table("Start-up and memory", ["measure", "each run"], rows)


def replay(get, seeds):
    rows = []
    for name, flags in {
        "1 million, Unix sockets": [],
        "10 million, CURVE": ["--tcp", "--transitions", 10_000_000],
    }.items():
        runs = [get(measure.hmp_json, "bench", "replay", *flags, repeat=i) for i in seeds]
        rates = ("inserts_per_s", "samples_per_s", "reloads_per_s")
        rows.append(
            [
                name,
                *(each(runs, key, "{:.1f}", 1e6) for key in rates),
                each(runs, "memory_over_payload", "{:.2f}"),
            ]
        )
    heading = ["transitions", "inserts, M/s", "samples, M/s", "reload, M/s", "memory over payload"]
    return table("Replay", heading, rows)


def checkpoints(get, seeds):
    rows = []
    for preset in ("fast", "paper"):
        pairs = [
            [get(measure.checkpoint_cost, preset, s, repeat=i) for s in (5, 30)] for i in seeds
        ]
        usual, none = zip(*pairs, strict=True)
        rows.append(
            [
                preset,
                each(usual, "updates"),
                each(none, "updates"),
                each(usual, "checkpoint_s", "{:.2%}"),
            ]
        )
    heading = ["preset", "updates/s", "without checkpoints", "time that they hold the learner up"]
    return table("Checkpoints", heading, rows)


def views(get, seeds):
    cost = get(viewing.dashboard_cost)
    actions = [get(viewing.exported_action_time, repeat=i) for i in seeds]
    rows = [
        *(
            [f"updates/s {side} an open dashboard", ", ".join(f"{rate:.0f}" for rate in cost[side])]
            for side in ("with", "without")
        ),
        ["cores that its server takes", f"{cost['cores']:.4f}"],
        [
            "µs an action of walker-walk, exported as C, at -O2",
            each(actions, "microseconds", "{:.1f}"),
        ],
    ]
    for name, sizes in {
        "50 runs of 20,000 evaluations": (50, 20_000, 1000),
        "one run with a row for every second of a week": (1, 20_000, viewing.WEEK),
    }.items():
        times = get(viewing.opening_times, *sizes)
        for page, making in (("dashboard", "start"), ("report", "write")):
            rows.append(
                [
                    f"{name}: seconds to {making} the {page}, and to open it",
                    f"{times[making]:.2f}, {times[page]:.2f}",
                ]
            )
    return table("Views and exports", ["measure", "result"], rows)


def scaling(get, _):
    rows = []
    for preset in ("fast", "cluster"):
        for real, simulated in ((2, 0), (0, 10), (0, 100), (0, 1000)):
            run = get(load.cost, real, simulated, preset)
            cores = (f"{run[key]:.3f}" for key in ("learner", "network", "replay", "actors"))
            crowd = f"{real} real" if real else f"{simulated} simulated"
            rows.append([preset, crowd, f"{run['steps']:,.0f}", *cores, f"{run['lag']:.0f}"])
    heading = [
        "preset",
        "actors",
        "steps/s",
        "learner's cores",
        "its sockets' part",
        "replay's",
        "actors'",
        "policy lag",
    ]
    return table("Cost of each role", heading, rows)


def chaos(get, _):
    run = get(chaos_run.survive, 0)
    rows = [
        ["faults", ", ".join(f"{count} {kind}" for kind, count in sorted(run["faults"].items()))],
        ["partitions", str(run["partitions"])],
        [
            f"seconds to {chaos_run.GOAL}, and to the last fault",
            f"{each([run], 'seconds')}, {run['total_seconds']:.0f}",
        ],
        ["on 20 fresh episodes", each([run], "fresh")],
        ["messages seen acknowledged, and in the log", f"{run['acknowledged']}, {run['stored']}"],
        ["of those, lost; stored twice", f"{run['lost']}; {run['twice']}"],
        ["steps in the log less those that the run counts", str(run["uncounted_steps"])],
    ]
    return table("Chaos", ["measure", "walker-walk"], rows)


def soak(get, _):
    run = get(load.soak, 256, 1000, 30)
    rows = [
        [role, *(f"{run[role][minute - 1]:.1f}" for minute in (1, 5, 10, 20, 30))]
        for role in load.SERVERS
    ]
    title = f"Soak: {run['actors']} actors at the end, after {run['steps'] / 1e6:.0f}M steps"
    return table(title, ["MB", "minute 1", "5", "10", "20", "30"], rows)


def main():
    speed = (headline, held_out, mixture, harder, efficient, learner, actors, system, replay)
    sections = {
        f.__name__: f
        for f in (*speed, suites, every_actor, checkpoints, views, scaling, chaos, soak)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=list(sections), help="default: all")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    get = Results(measure.ROOT / "build/bench/results.jsonl")
    probe = measure.hmp_json("bench", "learner", "small", "--seconds", 0.01)
    kernels = f"OpenBLAS {probe['openblas_kernel']}, libxsmm {probe['libxsmm_kernel']}"
    machine = f"{cpu_name()}. Kernels: {kernels}.\n"
    print(machine, file=sys.stderr)
    tables = [
        sections[name](get, range(arguments.seeds)) for name in arguments.sections or sections
    ]
    print("\n".join([machine, *tables]), end="")


if __name__ == "__main__":
    main()
