"""A run under random kills, freezes and partitions, with an audit of the replay's log."""

import collections
import contextlib
import os
import random
import signal
import struct
import subprocess
import sys
import threading
import time

import link
import measure

ROLES = ("learner", "replay", "evaluator", "actor")
FAULTS, FAULTS_FOR_A_PARTITION, DELAY_SECONDS, LIMIT_SECONDS = 100, 10, 0.05, 1200
GOAL = 900


def varint(data, at):
    value = shift = 0
    while data[at] & 128:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def fields(data):
    """A protocol buffer's fields by number. The audit shares no code with what it audits."""
    found, at = {}, 0
    while at < len(data):
        tag, at = varint(data, at)
        value, end = varint(data, at) if tag & 7 != 1 else (None, at + 8)
        if tag & 7 == 2:
            value, end = data[end : end + value], end + value
        found[tag >> 3], at = value, end
    return found


def logged_messages(folder):
    """Yields (actor, sequence, steps)."""
    for path in sorted(folder.glob("*.log")):
        data, at, first = memoryview(path.read_bytes()), 12, True
        while at + 12 <= len(data):
            end = at + 12 + struct.unpack_from("<I", data, at)[0]
            if end <= len(data) and not first:
                message = fields(data[at + 12 : end])
                yield message[1], message[2], message[4]
            at, first = end, False


def audit(folder, acknowledged, stats):
    sequences, steps = collections.defaultdict(list), 0
    for actor, sequence, env_steps in logged_messages(folder / "replay"):
        sequences[actor].append(sequence)
        steps += env_steps
    stored = {actor: set(each) for actor, each in sequences.items()}
    return {
        "actors": len(sequences),
        "acknowledged": sum(acknowledged.values()),
        "stored": sum(map(len, sequences.values())),
        "twice": sum(len(each) - len(stored[actor]) for actor, each in sequences.items()),
        "lost": sum(
            len(set(range(1, 1 + last)) - stored.get(actor, set()))
            for actor, last in acknowledged.items()
        ),
        "uncounted_steps": steps - stats["env_steps"],
    }


def send(pid, number):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)
        return True
    return False


def inflict(chance, stats):
    """Returns the kind of fault, or None if its victim is not there just now."""
    role = chance.choice(ROLES)
    victims = [each["pid"] for each in stats.get("processes", []) if each["role"] == role]
    kill = chance.random() < 0.5
    if not victims or not send(
        pid := chance.choice(victims), signal.SIGKILL if kill else signal.SIGSTOP
    ):
        return None
    if not kill:
        threading.Timer(chance.uniform(0.5, 5), send, (pid, signal.SIGCONT)).start()
    return f"{role} {'kills' if kill else 'freezes'}"


def torment(wire, folder, launcher, seed):
    """Faults go on until there have been enough, and the goal is reached."""
    chance = random.Random(seed)
    faults, acknowledged = collections.Counter(), collections.Counter()
    start, reached, partitions = time.monotonic(), None, 0
    while (faults.total() < FAULTS or not reached) and time.monotonic() - start < LIMIT_SECONDS:
        time.sleep(chance.uniform(0.3, 2.5))
        if launcher.poll() is not None:
            sys.exit(f"the run died: {(folder / 'logs/launcher.log').read_text()[-2000:]}")
        stats = measure.stats_if_any(folder)
        for each in stats.get("processes", []):
            if "index" in each:
                acknowledged[each["index"]] = max(acknowledged[each["index"]], each["acknowledged"])
        if not reached and (stats.get("best_return") or 0) >= GOAL:
            reached = {"seconds": time.monotonic() - start, "faults_by_then": faults.total()}
        if fault := inflict(chance, stats):
            faults[fault] += 1
            if faults.total() % FAULTS_FOR_A_PARTITION == 5:
                wire.loss, partitions = 1, partitions + 1
                threading.Timer(chance.uniform(2, 12), setattr, (wire, "loss", 0.01)).start()
    result = {"reached": bool(reached), "seconds": LIMIT_SECONDS, **(reached or {})}
    return {**result, "faults": dict(faults), "partitions": partitions}, acknowledged


def survive(seed):
    """walker-walk, with every actor across the link."""
    with link.linked_namespaces(DELAY_SECONDS) as wire, measure.run_folder() as folder:
        address, keys = f"{link.ADDRESSES[0]}:7400", folder.parent / "keys"
        measure.output_of(measure.HMP, "keys", keys)
        settings = (f"seed={seed}", "steps=unlimited", "actors=0", "replay_size=2e7")
        train = ("train", "walker-walk", *settings, "--listen", address, "--out", folder)
        join = ("actor", "--join", address, "--key", keys / "actor.key", "--count", 4)
        start = time.monotonic()
        launcher, actors = (
            subprocess.Popen(wire.command(side, measure.HMP, *command), **measure.QUIET)
            for side, command in enumerate([(*train, "--key", keys / "owner.key"), join])
        )
        result, acknowledged = torment(wire, folder, launcher, seed)
        for timer in threading.enumerate():
            if isinstance(timer, threading.Timer):
                timer.join()
        while measure.stats_if_any(folder).get("actors") != 4:
            time.sleep(1)
        # Idle actors let the learner's count of steps catch up with the replay's.
        actors.terminate()
        actors.wait()
        time.sleep(10)
        measure.output_of(measure.HMP, "stop", folder)
        launcher.wait()
        return {
            **result,
            **audit(folder, acknowledged, measure.hmp_json("stats", folder)),
            "total_seconds": time.monotonic() - start,
            "fresh": measure.hmp_json("eval", folder, "--episodes", 20)["return_mean"],
        }
