import json
import os
import runpy
import shutil
import subprocess
import sys
import unittest

import numpy as np
import onnx
import onnxruntime
from PIL import Image
from support import CC, HMP, ROOT, SCRATCH, hmp_json, output_of, trained

MIXTURES = {
    "gaussian": ("activation=elu", "head=16"),
    "kumaraswamy": ("activation=tanh", "policy_layer_norm=false"),
    "categorical": ("activation=leaky_relu", "bins=2"),
    "discrete_gaussian": ("bins=8", "hold_action=false"),
    "nkcd": (),
}


def walker():
    return trained("walker", "walker-walk", "stop_at_return=900", "seed=1")


def draw_specialisation(run, picture):
    output_of(HMP, "rollout", run, "--episodes", 2, "-o", SCRATCH / "rollouts.csv")
    script = ROOT / "docs/examples/draw_specialisation.py"
    output_of(sys.executable, script, SCRATCH / "rollouts.csv", picture)


def exported(run, extension):
    return output_of(HMP, "export", run, "-o", run / f"policy.{extension}").strip()


class Exports(unittest.TestCase):
    def test_both_formats_match_hmps_actions_for_every_component(self):
        components = set()
        for mixture, settings in MIXTURES.items():
            # Its actuators have ranges other than [-1, 1].
            run = trained(
                mixture,
                "quadruped-walk",
                f"policy={mixture}",
                "steps=6e3",
                "eval_episodes=1",
                "deterministic=true",
                *settings,
            )
            onnx.checker.check_model(exported(run, "onnx"), full_check=True)
            session = onnxruntime.InferenceSession(run / "policy.onnx")
            vectors = json.loads(session.get_modelmeta().custom_metadata_map["test_vectors"])
            actions, chosen = session.run(None, {"observation": np.float32(vectors["observation"])})
            self.assertGreater(np.std(actions, axis=0).max(), 0.05)
            np.testing.assert_allclose(
                actions, vectors["action"], rtol=0, atol=1e-5, err_msg=mixture
            )
            components |= set(chosen.ravel())
            output_of(
                CC,
                "-std=c99",
                "-O2",
                "-DHMP_SELF_TEST",
                exported(run, "c"),
                "-lm",
                "-o",
                run / "check",
            )
            output_of(run / "check")
        self.assertGreater(len(components), 1)

    def test_the_example_scores_in_dm_control_as_hmp_does(self):
        sys.path.append(str(ROOT / "tests/bench/peers"))
        import suite_env  # noqa: F401 (it fits dm_control to this MuJoCo)

        example = runpy.run_path(ROOT / "docs/examples/run_in_dm_control.py")
        theirs = example["mean_return"](exported(walker(), "onnx"), 30)
        ours = hmp_json("eval", walker(), "--episodes", 200)["return_mean"]
        print(f"\nwalker-walk: {theirs:.1f} in dm_control, {ours:.1f} in hmp", file=sys.stderr)
        self.assertAlmostEqual(theirs / ours, 1, delta=0.03)


class Films(unittest.TestCase):
    def test_a_gif_moves_and_has_the_strip(self):
        path = SCRATCH / "-a film: 100%d.GIF"
        output_of(
            HMP,
            "render",
            walker(),
            "-o",
            path,
            "--seconds",
            1,
            "--width",
            240,
            "--height",
            200,
            env={},
        )
        with Image.open(path) as film:
            self.assertEqual((film.size, film.n_frames), ((240, 200), 25))
            first = np.int32(film.convert("RGB"))
            film.seek(24)
            self.assertGreater(np.abs(first - np.int32(film.convert("RGB")))[:160].mean(), 2)
        colours = np.array([(47, 126, 216), (230, 159, 0), (0, 158, 115), (204, 121, 167)])
        self.assertLess(np.abs(colours - first[-4, 120]).sum(axis=1).min(), 12)

    def test_the_example_draws_who_acts_where(self):
        draw_specialisation(walker(), SCRATCH / "map.png")
        with Image.open(SCRATCH / "map.png") as picture:
            state_map = np.int32(picture.convert("RGB"))[:, 560:]
        self.assertGreater((np.ptp(state_map, axis=2) > 60).mean(), 0.01)

    def test_an_mp4_plays(self):
        path = output_of(
            HMP, "render", walker(), "-o", SCRATCH / "a.mp4", "--seconds", 0.4, "--width", 201
        ).strip()
        probe = (ROOT / "build/render/bin/ffprobe", "-v", "error", "-of", "json", "-show_streams")
        stream = json.loads(output_of(*probe, path))["streams"][0]
        self.assertEqual(
            [stream[key] for key in ("codec_name", "width", "nb_frames")], ["h264", 200, "10"]
        )

    def test_without_its_tools_it_says_what_to_install(self):
        bare = SCRATCH / "bare"
        bare.mkdir()
        shutil.copy(HMP, bare)
        for name in ("lib", "models"):
            os.symlink(ROOT / "build" / name, bare / name)
        command = [bare / "hmp", "render", walker(), "-o", bare / "a.mp4"]
        result = subprocess.run(command, env={"PATH": str(bare)}, capture_output=True, text=True)
        self.assertEqual(result.returncode, 1)
        self.assertIn("apt install", result.stderr)
        self.assertEqual(list(bare.glob("a.*")), [])
