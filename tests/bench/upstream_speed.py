"""Prints the steps a second of a task's upstream Python environment, with no policy at all."""

import os
import sys
import time

import numpy as np

os.environ["MUJOCO_GL"] = "disable"
task = sys.argv[1]
if task.startswith("gym/"):
    import gymnasium

    environment = gymnasium.make(task.removeprefix("gym/"))
    low, high = environment.action_space.low, environment.action_space.high

    def step_ends_episode(action):
        return any(environment.step(action)[2:4])
else:
    from peers.suite_env import suite

    environment = suite.load(*task.split("-"))
    low, high = environment.action_spec().minimum, environment.action_spec().maximum

    def step_ends_episode(action):
        return environment.step(action).last()


actions = np.random.default_rng(0).uniform(low, high, (1000, len(low)))
environment.reset()
start, steps = time.perf_counter(), 0
while (elapsed := time.perf_counter() - start) < 0.6:
    if step_ends_episode(actions[steps // 2 % len(actions)]):
        environment.reset()
    steps += 1
print(steps / elapsed)
