"""What watching a run costs, how fast the pages open, and how fast an exported policy acts."""

import contextlib
import math
import shutil
import subprocess
import time
import urllib.request

import load
import measure

CONSUMERS = measure.ROOT / ".deps/consumers/bin/python"
CC = measure.ROOT / ".deps/build/bin/x86_64-conda-linux-gnu-gcc"
WEEK = 7 * 24 * 3600

# Seconds from asking for the page until its charts are painted.
OPEN_PAGE = """
import sys, time
from browser import chart_data, chromium
with chromium() as page:
    start = time.perf_counter()
    page.get(sys.argv[1])
    page.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
    print(time.perf_counter() - start)
    assert chart_data(page, "returns") and chart_data(page, "usage")
"""

TIME_POLICY = """
#include <stdio.h>
#include <time.h>
int hmp_policy(const float *, float *);
int main(void) {
  float observation[24] = {0}, action[6] = {0};
  const clock_t start = clock();
  for (int i = 0; i < 100000; i++) {
    observation[i % 24] = action[i % 6] + (float)(i % 7) / 7;
    hmp_policy(observation, action);
  }
  printf("%f", 10.0 * (double)(clock() - start) / CLOCKS_PER_SEC);
}
"""


@contextlib.contextmanager
def dashboard(*runs):
    command = [measure.HMP, "dashboard", *runs]
    with subprocess.Popen(command, **{**measure.QUIET, "stdout": subprocess.PIPE}) as server:
        try:
            yield server.pid, server.stdout.readline().decode().strip()
        finally:
            server.terminate()


def dashboard_cost(seconds=10, rounds=3):
    """One run's updates a second, in turn with and without a dashboard polled as by a page."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    rates, cpu = {"with": [], "without": []}, 0
    with measure.live_run("walker-walk", "eval_every=1e12") as stats:
        time.sleep(5)
        for side in ("with", "without") * rounds:
            with (
                dashboard(stats()["folder"])
                if side == "with"
                else contextlib.nullcontext() as server
            ):
                before = stats()
                for _ in range(seconds // 2):
                    if server:
                        direct.open(server[1].replace("?", "runs?run=0&")).read()
                    time.sleep(2)
                after = stats()
                cpu += load.cpu_seconds(server[0]) if server else 0
            rates[side].append(
                (after["updates"] - before["updates"]) / (after["wall_s"] - before["wall_s"])
            )
    return {**rates, "cores": cpu / (seconds * rounds)}


def lengthen(path, rows, seed):
    """Repeats a CSV file's last row, with its steps rising and its returns on a curve."""
    header, *_, last = path.read_text().splitlines()
    cells, returns = last.split(","), header.split(",").index("return_mean")
    with path.open("w") as file:
        print(header, file=file)
        for row in range(1, rows + 1):
            cells[0] = str(1000 * row)
            cells[returns] = (
                f"{(900 + seed) * math.tanh(4 * row / rows) + 20 * math.sin(row * seed):.7g}"
            )
            print(",".join(cells), file=file)


def opening_times(runs, evaluations, metrics):
    def open_page(address):
        where = {"cwd": measure.ROOT / "tests/integration"}
        return float(subprocess.check_output([CONSUMERS, "-B", "-c", OPEN_PAGE, address], **where))

    with measure.run_folder() as first:
        measure.output_of(measure.HMP, "train", "walker-walk", "steps=1e4", "--out", first)
        shutil.rmtree(first / "replay")
        folders = [shutil.copytree(first, first.parent / f"run-{i}") for i in range(runs)]
        for seed, folder in enumerate(folders):
            lengthen(folder / "eval.csv", evaluations, seed)
            lengthen(folder / "metrics.csv", metrics, seed)
        start = time.perf_counter()
        with dashboard(*folders) as (_, address):
            times = {"start": time.perf_counter() - start, "dashboard": open_page(address)}
        start = time.perf_counter()
        measure.output_of(measure.HMP, "report", *folders, "-o", first / "report.html")
        times["write"] = time.perf_counter() - start
        return {**times, "report": open_page((first / "report.html").as_uri())}


def exported_action_time():
    with measure.run_folder() as run:
        measure.output_of(measure.HMP, "train", "walker-walk", "steps=5e4", "--out", run)
        measure.output_of(measure.HMP, "export", run, "-o", run / "policy.c")
        (run / "main.c").write_text(TIME_POLICY)
        measure.output_of(
            CC, "-std=c99", "-O2", run / "main.c", run / "policy.c", "-lm", "-o", run / "time"
        )
        return {"microseconds": float(measure.output_of(run / "time"))}
