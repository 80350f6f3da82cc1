"""What many actors cost the learner and the replay, over CURVE on loopback."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean

import measure

SWARM = str(measure.ROOT / "build/hmp-swarm")
THREADS_FOR_A_SWARM = 250
SERVERS = ("learner", "replay")


@contextlib.contextmanager
def crowded_run(real, simulated, *settings):
    """Yields a function that gives the stats, once every actor has joined."""
    listening = ("actors=0", "--listen", "127.0.0.1:0", *settings)
    with measure.live_run("walker-walk", *listening) as stats, contextlib.ExitStack() as stack:
        while "updates" not in stats():
            time.sleep(0.1)
        folder = stats()["folder"]
        address, key = (folder / "address").read_text().strip(), folder / "keys/actor.key"
        commands = [
            [SWARM, address, key, min(THREADS_FOR_A_SWARM, simulated - first)]
            for first in range(0, simulated, THREADS_FOR_A_SWARM)
        ]
        if real:
            commands.append(
                [measure.HMP, "actor", "--join", address, "--key", key, "--count", real]
            )
        for command in commands:
            process = stack.enter_context(subprocess.Popen(map(str, command), **measure.QUIET))
            stack.callback(process.terminate)
        deadline = time.monotonic() + 300
        while (joined := stats().get("actors")) != real + simulated:
            if time.monotonic() > deadline:
                sys.exit(f"only {joined} of {real + simulated} actors joined")
            time.sleep(1)
        yield stats


def pid_of(stats, role):
    return next(
        each["pid"]
        for each in stats["processes"]
        if each["role"] == role and each["host"] != "simulated"
    )


def cpu_seconds(pid, network_only=False):
    """ZeroMQ's threads do the encryption and the sockets' system calls."""
    threads = (
        Path(f"/proc/{pid}/task").glob("*/stat") if network_only else [Path(f"/proc/{pid}/stat")]
    )
    lines = (path.read_text() for path in threads)
    ticks = (
        line.split(")")[1].split()[11:13] for line in lines if not network_only or "ZMQ" in line
    )
    return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")


def cost(real, simulated, preset, seconds=10):
    """Steps a second, and the cores that each role takes for them."""
    with crowded_run(real, simulated, "--preset", preset, "eval_every=1e12") as stats:

        def reading():
            now = stats()
            actors = {each["pid"] for each in now["processes"] if each["role"] == "actor"}
            return {
                "time": time.monotonic(),
                "steps": now["env_steps"],
                **{role: cpu_seconds(pid_of(now, role)) for role in SERVERS},
                "network": cpu_seconds(pid_of(now, "learner"), network_only=True),
                "actors": sum(map(cpu_seconds, actors)),
            }

        time.sleep(3)
        before, lags = reading(), []
        for _ in range(seconds):
            time.sleep(1)
            lags.append(stats()["policy_lag"])
        after = reading()
        elapsed = after["time"] - before["time"]
        return {**{key: (after[key] - before[key]) / elapsed for key in after}, "lag": mean(lags)}


def soak(real, simulated, minutes):
    """Each server's resident MB, every minute, with one actor frozen throughout."""
    with crowded_run(real, simulated, "replay_size=50000") as stats:
        first = stats()
        stalled = pid_of(first, "actor")
        os.kill(stalled, signal.SIGSTOP)
        readings = []
        for _ in range(minutes):
            time.sleep(60)
            last = stats()
            readings.append([measure.megabytes(pid_of(first, role), "VmRSS") for role in SERVERS])
        os.kill(stalled, signal.SIGCONT)
        return {
            **dict(zip(SERVERS, zip(*readings, strict=True), strict=True)),
            "steps": last["env_steps"],
            "actors": last["actors"],
            "refused": last["refused_messages"],
        }
