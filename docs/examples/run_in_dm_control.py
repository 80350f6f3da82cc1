"""Scores an exported policy in dm_control. usage: run_in_dm_control.py POLICY.onnx [EPISODES]"""

import json
import sys

import numpy as np
import onnxruntime
from dm_control import suite


def mean_return(path: str, episodes: int) -> float:
    policy = onnxruntime.InferenceSession(path)
    interface = json.loads(policy.get_modelmeta().custom_metadata_map["interface"])
    environment = suite.load(*interface["task"].split("-"), task_kwargs={"random": 0})
    total = 0.0
    for _ in range(episodes):
        step, count = environment.reset(), 0
        while not step.last():
            if count % interface["hold_steps"] == 0:
                parts = [np.ravel(step.observation[g["name"]]) for g in interface["observation"]]
                batch = np.concatenate(parts).astype(np.float32)[None]
                action = policy.run(["action"], {"observation": batch})[0][0]
            step, count = environment.step(action), count + 1
            total += step.reward
    return total / episodes


if __name__ == "__main__":
    print(mean_return(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 10))
