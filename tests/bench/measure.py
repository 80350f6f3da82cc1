"""Single measurements of hmp and its peers. Each returns a dictionary that JSON can hold."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HMP = str(ROOT / "build/hmp")
PEERS = Path(__file__).parent / "peers"

# Some machines hold OpenBLAS to an older kernel with these, while JAX uses the newest.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
}
QUIET = {"env": ENVIRONMENT, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def output_of(*command):
    result = subprocess.run(
        list(map(str, command)), env=ENVIRONMENT, capture_output=True, text=True
    )
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def hmp_json(*arguments):
    return json.loads(output_of(HMP, *arguments, "--json"))


def stats_if_any(folder):
    asked = subprocess.run([HMP, "stats", folder, "--json"], capture_output=True)
    return json.loads(asked.stdout or "{}")


def peer(script, *arguments):
    """The last line that a peer prints."""
    return output_of(sys.executable, "-B", PEERS / script, *arguments).splitlines()[-1]


@contextlib.contextmanager
def run_folder():
    with tempfile.TemporaryDirectory() as parent:
        yield Path(parent) / "run"


def train(task, seed, *settings):
    """Times the whole command, then scores the saved policy on 20 fresh episodes."""
    with run_folder() as folder:
        start = time.perf_counter()
        output_of(HMP, "train", task, f"seed={seed}", *settings, "--out", folder)
        seconds = time.perf_counter() - start
        stats = hmp_json("stats", folder)
        fresh = hmp_json("eval", folder, "--episodes", 20)
        return {
            **fresh,
            "seconds": seconds,
            "steps": stats["env_steps"],
            "reached": stats["stop_reason"].startswith("stop_at"),
            "fresh": fresh["return_mean"],
        }


def train_to_score(task, score, seed, limit, *settings):
    goal = (f"stop_at_return={score}", "steps=unlimited", f"max_seconds={limit}")
    return train(task, seed, *goal, *settings)


def peer_to_score(task, score, seed, limit):
    """The peer times only its training: no start-up, compiling or evaluation."""
    row = peer("jax_sac_time_to_score.py", task, score, "--seed", seed, "--limit", limit)
    steps, seconds, _, last_return = map(float, row.split(","))
    return {"seconds": seconds, "steps": steps, "reached": last_return >= score}


def peer_environment(task):
    """Upstream's own Python environment under random actions; 0 where it is not installed."""
    if task.startswith(("metaworld/", "anymal")):
        return {"steps_per_s": 0}
    script = Path(__file__).parent / "upstream_speed.py"
    return {"steps_per_s": float(output_of(sys.executable, "-B", script, task))}


def peer_update(shape):
    return {"ms_per_update": float(peer("jax_update_speed.py", shape))}


@contextlib.contextmanager
def live_run(task, *settings):
    """Yields a function that gives the run's stats, or {} while it has none."""
    with run_folder() as folder:
        command = [HMP, "train", task, "steps=unlimited", *settings, "--out", folder]
        with subprocess.Popen(command, **QUIET) as launcher:

            def stats():
                if launcher.poll() is not None:
                    sys.exit(f"hmp train {task} ended with status {launcher.returncode}")
                return {"launcher": launcher.pid, "folder": folder, **stats_if_any(folder)}

            try:
                yield stats
            finally:
                launcher.terminate()


def first_update(task):
    """Seconds from starting the command until its stats show an update."""
    start = time.perf_counter()
    with live_run(task) as stats:
        while not stats().get("updates"):
            pass
        return {"seconds": time.perf_counter() - start}


def megabytes(pid, field):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def resident_megabytes(stats, field):
    pids = [stats["launcher"], *(process["pid"] for process in stats["processes"])]
    return sum(megabytes(pid, field) for pid in pids)


def memory(task, full_at_steps):
    """Of all processes together: once the default replay is full, a quarter later, and the peak."""
    readings = []
    with live_run(task) as stats:
        for steps in (full_at_steps, 1.25 * full_at_steps):
            while (latest := stats()).get("env_steps", 0) < steps:
                time.sleep(1)
            readings.append(resident_megabytes(latest, "VmRSS"))
        return {
            "full": readings[0],
            "later": readings[1],
            "peak": resident_megabytes(latest, "VmHWM"),
        }


def checkpoint_cost(preset, every):
    """Updates a second over 12 s, and the share of that time that checkpoints took."""
    with run_folder() as folder:
        settings = ("steps=unlimited", "max_seconds=12", f"checkpoint_seconds={every}")
        output_of(HMP, "train", "walker-walk", "--preset", preset, *settings, "--out", folder)
        stats = hmp_json("stats", folder)
        return {key: stats[key] / stats["wall_s"] for key in ("updates", "checkpoint_s")}
