import contextlib
import csv
import functools
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HMP = ROOT / "build/hmp"
TOOLS = Path(sys.executable).parent
CC = ROOT / ".deps/build/bin/x86_64-conda-linux-gnu-gcc"
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
os.environ["no_proxy"] = "127.0.0.1,localhost"


def output_of(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
    return result.stdout


def hmp_json(*arguments):
    return json.loads(output_of(HMP, *arguments, "--json"))


@functools.cache
def trained(name, task, *settings):
    output_of(HMP, "train", task, *settings, "--out", SCRATCH / name)
    return SCRATCH / name


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@contextlib.contextmanager
def running(*command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(list(map(str, command)), **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def eventually(condition, seconds=60):
    """The condition's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out in line {condition.__code__.co_firstlineno}"
        time.sleep(0.1)
    return result


@contextlib.contextmanager
def live_run(name, *settings):
    folder = SCRATCH / name
    usual = ("cartpole-swingup", "steps=unlimited", "actors=2", "eval_every=1e4")
    with running(HMP, "train", *usual, *settings, "--out", folder):
        eventually(lambda: (folder / "policy.hmp").exists() and rows_of(folder / "metrics.csv"))
        yield folder


@contextlib.contextmanager
def dashboard(*arguments):
    """Yields its address, with the token."""
    with running(HMP, "dashboard", *arguments, "--listen", "127.0.0.1:0") as server:
        yield server.stdout.readline().strip()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
