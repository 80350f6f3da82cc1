import json
import os
import shutil
import signal
import statistics
import sys
import unittest

from browser import chart_data, chromium, requested_addresses, text_of
from support import (
    HMP,
    ROOT,
    SCRATCH,
    dashboard,
    eventually,
    hmp_json,
    live_run,
    output_of,
    rows_of,
    trained,
)

HOSTILE = "<!--<script>alert(1)<img src=x onerror=alert(2)> \"é' &amp;"


def seeds():
    settings = ("steps=2e4", "eval_every=5e3", "deterministic=true")
    return [trained(f"seed-{i}", "cartpole-swingup", f"seed={i}", *settings) for i in range(3)]


class Pages(unittest.TestCase):
    def setUp(self):
        self.page = self.enterContext(chromium())

    def shows(self, selector, text):
        eventually(lambda: text in text_of(self.page, selector))

    def assert_clean(self, own_address):
        self.assertEqual(self.page.get_log("browser"), [])
        addresses = requested_addresses(self.page)
        self.assertTrue(any(address.startswith(own_address) for address in addresses))
        for address in addresses:
            self.assertTrue(address.startswith((own_address, "data:", "chrome:")), address)

    def test_a_sweeps_page_agrees_with_its_summary(self):
        variants = {HOSTILE: {"policy": "gaussian"}, "mixture": {}}
        settings = {"steps": 2e4, "eval_every": 5e3}
        tasks = ["cartpole-swingup", "pendulum-swingup"]
        file = SCRATCH / "s.yaml"
        file.write_text(json.dumps({"tasks": tasks, "settings": settings, "variants": variants}))
        output_of(HMP, "sweep", file, "--out", SCRATCH / "sweep")
        self.page.get((SCRATCH / "sweep/s.html").as_uri())
        self.shows("#scores-0", HOSTILE)
        self.shows("#curves-1 .key", "mixture (3 runs)")
        overall = rows_of(SCRATCH / "sweep/s-summary.csv")[-1]
        self.shows("#all", f"mixture\t6\t{100 * float(overall['iqm']):.0f}%")
        self.assert_clean("file:")
        for name, table in {"draw_sweep": "s.csv", "draw_evaluations": "s-summary.csv"}.items():
            script, picture = ROOT / f"docs/examples/{name}.py", SCRATCH / f"{name}.png"
            output_of(sys.executable, script, SCRATCH / "sweep" / table, picture)
            self.assertGreater(picture.stat().st_size, 10_000)

    def test_the_dashboard_follows_a_run_to_its_end(self):
        with live_run(HOSTILE) as run, dashboard(run, *seeds()) as address:
            self.page.get(address)
            self.shows("#runs", f"{HOSTILE}\tlive")
            self.shows("#pipeline .limit", "bottleneck")
            self.shows("#hosts", f"{os.uname().nodename}\t2")
            self.shows("#trust", "kumaraswamy: b")
            self.shows("#returns .key", "(4 runs)")
            steps = chart_data(self.page, "usage")[0][-1]
            eventually(lambda: chart_data(self.page, "usage")[0][-1] > steps)

            light = self.page.get_screenshot_as_png()
            self.page.find_element("id", "theme").click()
            background = "return getComputedStyle(document.body).backgroundColor"
            self.assertEqual(self.page.execute_script(background), "rgb(16, 19, 24)")
            self.assertNotEqual(self.page.get_screenshot_as_png(), light)

            learner = hmp_json("stats", run)["processes"][0]["pid"]
            os.kill(learner, signal.SIGSTOP)
            self.shows("header", "unreachable")
            os.kill(learner, signal.SIGCONT)
            self.shows("header", "live")
            output_of(HMP, "stop", run)
            self.shows("#pipeline", "Ended by stopped")
            self.page.execute_script("document.querySelectorAll('.choice')[1].click()")
            self.shows("#pipeline", "Ended by steps")
            self.assert_clean(address.split("?")[0])
        self.shows(".notices", "does not answer")

    def test_the_dashboard_follows_an_address(self):
        with live_run("remote", "--listen", "127.0.0.1:0") as run:
            target = ((run / "address").read_text().strip(), "--key", run / "keys/monitor.key")
            with dashboard(*target) as address:
                self.page.get(address)
                self.shows("header", "cartpole-swingup")
                eventually(lambda: len((chart_data(self.page, "returns") or [[]])[0]) > 1)
                self.assertAlmostEqual(chart_data(self.page, "usage")[1][-1], 1, 3)
                self.assert_clean(address.split("?")[0])

    def test_the_report_shows_good_runs_among_damaged_ones(self):
        other = trained("other", "cartpole-swingup", "steps=5e3", "policy=gaussian")
        torn = shutil.copytree(other, SCRATCH / f"{HOSTILE}2")
        with (torn / "eval.csv").open("a") as file:
            file.write("9,nonsense\n70000,12")
        broken = SCRATCH / "broken"
        broken.mkdir()
        (broken / "eval.csv").write_bytes(bytes(range(256)))
        report = SCRATCH / "report.html"
        with live_run("unfinished", "discount=0.9") as live:
            output_of(HMP, "report", *seeds(), broken, torn, live, "-o", report)
        self.page.get(report.as_uri())
        for message in ("half-written last row", "1 damaged rows", "broken: eval.csv is damaged"):
            self.shows(".notices", message)
        for text in (HOSTILE, "gaussian", "discount", "live"):
            self.shows("#runs", text)

        finals = [float(rows_of(run / "eval.csv")[-1]["return_mean"]) for run in seeds()]
        mean, interval = statistics.mean(finals), 4.303 * statistics.stdev(finals) / 3**0.5
        shown = text_of(self.page, "#scores tbody tr td:nth-child(3)").split(" ± ")
        self.assertAlmostEqual(float(shown[0]), mean, delta=0.51)
        self.assertAlmostEqual(float(shown[1]), interval, delta=0.51)
        last_step = int(rows_of(seeds()[0] / "eval.csv")[-1]["env_steps"])
        steps, middle, high, *_ = chart_data(self.page, "returns")
        self.assertAlmostEqual(middle[steps.index(last_step)], mean, 2)
        self.assertAlmostEqual(high[steps.index(last_step)], mean + interval, 2)

        self.shows("#episode", "categorical")
        self.page.find_elements("css selector", "#choice option")[3].click()
        self.shows("#episode .key", "gaussian100%")
        self.assert_clean(report.as_uri())
