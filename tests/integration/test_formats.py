import json
import os
import shutil
import sys
import unittest
import urllib.parse
import urllib.request

from support import (
    HMP,
    ROOT,
    SCRATCH,
    TOOLS,
    dashboard,
    eventually,
    free_port,
    live_run,
    output_of,
    rows_of,
    running,
    trained,
)
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator


def scalars(folder):
    events = EventAccumulator(str(folder), size_guidance={"tensors": 0})
    events.Reload()
    return {
        tag: [(event.step, event.tensor_proto.float_val[0]) for event in events.Tensors(tag)]
        for tag in events.Tags()["tensors"]
    }


class Formats(unittest.TestCase):
    def test_tensorboard_reads_what_the_csv_files_hold_even_after_a_rollback(self):
        run = trained("events", "cartpole-swingup", "steps=3e4", "eval_every=1e4")
        shutil.copytree(run, SCRATCH / "earlier")
        output_of(HMP, "resume", run, "steps=9e4")
        for folder in ("checkpoints", "replay"):
            shutil.rmtree(run / folder)
            shutil.copytree(SCRATCH / "earlier" / folder, run / folder)
        output_of(HMP, "resume", run, "steps=6e4")
        read = scalars(run)
        for tag, name, column in (
            ("eval/return_mean", "eval.csv", "return_mean"),
            ("critic_loss", "metrics.csv", "critic_loss"),
            ("component_usage/2", "metrics.csv", "component_usage_2"),
        ):
            rows = rows_of(run / name)
            self.assertEqual([step for step, _ in read[tag]], [int(r["env_steps"]) for r in rows])
            for (_, value), row in zip(read[tag], rows, strict=True):
                self.assertAlmostEqual(value / float(row[column]), 1, 5)

    def test_prometheus_scrapes_and_answers_every_query_of_the_grafana_dashboard(self):
        name, port = 'a "run"\\with\nodd text', free_port()
        with live_run(name) as run, dashboard(run) as address:
            parts = urllib.parse.urlsplit(address)
            job = {
                "job_name": "hmp",
                "scrape_interval": "1s",
                "authorization": {"credentials": parts.query.removeprefix("token=")},
                "static_configs": [{"targets": [parts.netloc]}],
            }
            (SCRATCH / "prometheus.yaml").write_text(json.dumps({"scrape_configs": [job]}))

            def query(text):
                url = f"http://127.0.0.1:{port}/api/v1/query?query={urllib.parse.quote(text)}"
                try:
                    with urllib.request.urlopen(url) as answer:
                        return json.load(answer)["data"]["result"]
                except OSError:
                    return []

            with running(
                TOOLS / "prometheus",
                f"--config.file={SCRATCH}/prometheus.yaml",
                f"--storage.tsdb.path={SCRATCH}/prometheus",
                f"--web.listen-address=127.0.0.1:{port}",
            ):
                first = eventually(lambda: query("hmp_env_steps"))[0]
                self.assertEqual(first["metric"]["run"], str(run))
                eventually(lambda: query(f"hmp_env_steps > {first['value'][1]}"))
                self.assertAlmostEqual(
                    float(query("sum(hmp_component_usage)")[0]["value"][1]), 1, 3
                )
                panels = json.loads((ROOT / "deploy/monitor/grafana.json").read_text())["panels"]
                for target in (target for panel in panels for target in panel["targets"]):
                    self.assertTrue(query(target["expr"]), target)
                output_of(HMP, "stop", run)
                eventually(lambda: query("hmp_live == 0"))

    def test_the_example_client_reads_the_stats_socket(self):
        with live_run("client", "--listen", "127.0.0.1:0") as run:
            arguments = ((run / "address").read_text().strip(), run / "keys/monitor.key")
            text = output_of(
                sys.executable, ROOT / "docs/examples/read_stats.py", *arguments, timeout=30
            )
        self.assertEqual(json.loads(text)["components"][1], "kumaraswamy")


class TerminalView(unittest.TestCase):
    def tmux(self, *arguments):
        environment = {**os.environ, "LC_ALL": "C.UTF-8", "HMP": str(HMP)}
        environment.pop("NO_COLOR", None)
        return output_of(
            TOOLS / "tmux", "-S", SCRATCH / "tmux", "-f", "/dev/null", *arguments, env=environment
        )

    def screen_with(self, text, *flags):
        return eventually(
            lambda: text in (screen := self.tmux("capture-pane", "-p", *flags)) and screen
        )

    def test_it_fits_follows_a_resize_and_honours_no_color(self):
        with live_run("watched") as run:
            self.tmux("new-session", "-d", "-x", 80, "-y", 24, "-c", run, "sh")
            self.addCleanup(self.tmux, "kill-server")
            self.tmux("send-keys", "$HMP stats . --watch", "Enter")
            screen = self.screen_with("q leaves")
            self.assertTrue(screen.startswith("cartpole-swingup  live"), screen)
            for text in ("-bound", "discrete_gaussian", "█"):
                self.assertIn(text, screen)
            self.screen_with("\033[36m", "-e")
            for columns, rows in ((40, 9), (5, 2), (150, 40)):
                self.tmux("resize-window", "-x", columns, "-y", rows)
                eventually(
                    lambda columns=columns: (
                        max(map(len, self.screen_with("cart").splitlines())) == columns - 1
                    )
                )
                self.assertTrue(self.screen_with("cart").startswith("cart"))
            self.tmux("send-keys", "q")
            self.screen_with("stats . --watch")

            self.tmux(
                "send-keys", "clear; NO_COLOR=1 $HMP stats . --watch; echo status $?", "Enter"
            )
            self.assertNotIn("\033[", self.screen_with("q leaves", "-e"))
            output_of(HMP, "stop", run)
            self.assertIn("ended by stopped", self.screen_with("status 0"))
