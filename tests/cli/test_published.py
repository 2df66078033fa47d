"""The runs under results/ open in this build, and the README quotes them."""

import csv
import json
import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path

from harness import BENCH, ROOT, BenchTest

H100 = ROOT / "results/h100"


class Published(BenchTest):
    def test_every_result_opens_with_all_of_its_rounds(self):
        def rounds(result):
            return [(row["name"], row["real_time"]) for row in result["benchmarks"] if row["run_type"] == "iteration"]

        files = [*H100.parent.glob("h*/*.json"), *ROOT.glob("baselines/*.json")]
        results = {path: stored for path in files if "benchmarks" in (stored := json.loads(path.read_text()))}
        self.assertIn(H100 / "standard.json", results)
        for path, stored in results.items():
            self.assertTrue(rounds(stored), path)
            self.assertEqual(rounds(self.json("show", path)), rounds(stored), path)

    def test_the_baselines_hold_nine_rounds_of_the_standard_suite(self):
        def cases(path):
            return Counter(
                row["name"] for row in self.json("show", path)["benchmarks"] if row["run_type"] == "iteration"
            )

        for card, count in {"h100": 277, "h200": 277}.items():
            (baseline,) = ROOT.glob(f"baselines/nvidia-{card}*.json")
            published = cases(ROOT / "results" / card / "standard.json")
            self.assertEqual(len(published), 389)
            rounds = cases(baseline)
            self.assertEqual(Counter(rounds[name] for name in published), {9: count, 0: 389 - count})
            self.assertEqual(len(rounds), count)

    def test_both_cards_hold_every_built_in_workload_whole(self):
        models = ["llama8b-prefill", "llama8b-decode", "bert", "vit", "resnet50-train"]
        for workload in [*models, "resnet50", "lstm-7m", "transformer"]:
            for cards in (["h100"], ["h200"], ["h100", "h200"]):
                with self.subTest(workload, cards=cards):
                    speeds = self.json("report", *cards, f"--workload={workload}")["speeds"]
                    self.assertEqual({each["left_out"] for each in speeds if each["scope"] == "workload"}, {0})

    def test_faster_memory_wins_at_decoding(self):
        speeds = self.json("report", "h100", "h200", "--workload=llama8b-decode")["speeds"]
        (speed,) = (each for each in speeds if each["scope"] == "workload" and "H200" in each["machine"])
        self.assertGreater(speed["low"], 1.2)

    def test_a_cpu_that_ran_little_of_a_workload_does_not_hide_the_gpus_time(self):
        conclusion = self.json("report", "h200", "--workload=resnet50")["conclusion"]
        self.assertRegex(conclusion, r"^Only NVIDIA H200 was measured, where the workload resnet50 takes [\d.]+ ms")

    def test_the_readme_quotes_the_lstm_run(self):
        excerpt = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1].splitlines()
        shown = self.bench("show", H100 / "lstm.json").stdout.splitlines()
        self.assertGreater(len(excerpt), 8)
        for line in excerpt:
            self.assertTrue(any(full.startswith(line) for full in shown), line)

    def test_the_report_is_that_of_the_published_runs(self):
        def figures(text):
            return re.findall(r"[\d.]+[x%]", text)

        files = [
            ROOT / "results" / card / f"{run}.json" for card in ("h100", "h200") for run in ("standard", "sustained")
        ]
        made = self.bench("report", *files, "--format=markdown", "--chart=chart.svg").stdout
        self.assertGreater(len(figures(made)), 40)
        self.assertEqual(figures(made), figures((ROOT / "results/report.md").read_text()))
        chart = (self.folder / "chart.svg").read_text()
        self.assertIn("speed relative to NVIDIA H100", chart)
        self.assertTrue(figures(chart))
        self.assertEqual(figures(chart), figures((ROOT / "results/chart.svg").read_text()))

    def doc_tables(self, *arguments):
        environment = self.environment | {"BENCH_BUILD_DIR": str(Path(BENCH).parents[1])}
        return subprocess.run([ROOT / "scripts/doc_tables.py", *arguments], env=environment, check=False).returncode

    def test_the_docs_tables_are_those_of_the_published_runs(self):
        self.assertEqual(self.doc_tables("--check"), 0)

    def test_a_marked_table_is_written_from_its_run(self):
        page = self.folder / "page.md"
        page.write_text("Before\n\n<!-- table: lstm -->\n| stale |\n\nAfter\n")

        self.assertEqual([self.doc_tables(page, *options) for options in (["--check"], [], ["--check"])], [1, 0, 0])
        rows = csv.DictReader(self.bench("show", H100 / "lstm.json", "--format=csv").stdout.splitlines())
        times = {row["name"]: row["time_ns"] for row in rows}
        problem = "lstm_step/input:1024/hidden:1024/batch:64/fp32"
        own, library = (float(times[f"{problem}/{backend}"]) / 1e3 for backend in ("cuda", "cudnn"))
        written = page.read_text()
        self.assertIn(f"| `lstm_step` 1024 / 1024 / 64 | {own:.1f} | {library:.1f} | {library / own:.2f}", written)
        self.assertRegex(written, r"^Before\n\n<!-- table: lstm -->\n(\|.*\|\n)+\nAfter\n$")
        self.assertNotIn("stale", written)

    def test_a_cpu_rate_far_above_the_memory_roof_is_labelled(self):
        table = self.bench("show", H100 / "standard.json", "--details").stdout
        self.assertRegex(table, r"add/n:1000000/fp32\n  eigen .*\[in cache\]")
        self.assertRegex(table, r"add/n:268435456/fp32\n  eigen [^[\n]*\n")

    def test_no_lstm_case_reaches_its_roof(self):
        rows = list(csv.DictReader(self.bench("show", H100 / "lstm.json", "--format=csv").stdout.splitlines()))
        self.assertLess(max(float(row["roof_share"]) for row in rows if row["time_ns"]), 1)

    def test_no_published_row_is_impossible(self):
        for path in H100.parent.glob("h*/standard.json"):
            rows = list(csv.DictReader(self.bench("show", path, "--format=csv").stdout.splitlines()))
            self.assertLessEqual(max(float(row["roof_share"]) for row in rows if row["roof_share"]), 1)
            copied = [float(row["copy_time_ns"]) / float(row["call_time_ns"]) for row in rows if row["copy_time_ns"]]
            self.assertGreaterEqual(min(copied), 1)


unittest.main()
