"""What a run measures, stores and prints."""

import csv
import io
import itertools
import os
import pty
import statistics
import subprocess
import sys
import time
import unittest

from harness import BARE, BENCH, BRIEF, BenchTest, FakeTest, add, rounds_of, strict_json, unmeasured


class Run(FakeTest):
    def test_the_result_file_has_a_row_a_round_and_then_aggregates(self):
        self.bench(*add(1000), *BRIEF, "--out=r.json", "--seed=7")
        result = strict_json((self.folder / "r.json").read_text())
        context = result["context"]
        self.assertEqual((context["bench_format"], context["complete"]), (1, True))
        self.assertEqual((context["settings"]["seed"], context["settings"]["host-memory"]), (7, "pinned"))
        self.assertEqual((context["gpu"]["name"], context["libraries"]["cudnn"]), ("Fake GPU", "1.2.3"))
        name = "add/n:1000/fp32/cuda"
        rows = [row for row in result["benchmarks"] if row["run_name"] == name]
        self.assertEqual([row["name"][len(name) :] for row in rows], ["", "", "", "_mean", "_median", "_stddev", "_cv"])
        for row in rows[:3]:
            self.assertAlmostEqual(row["real_time"], 40000, places=3)
            self.assertEqual(row["cpu_time"], row["call_time"])
            self.assertGreater(row["copy_time"], 0)
            self.assertEqual((row["flops"], row["bytes"], row["time_unit"]), (1000, 12000, "ns"))
            self.assertEqual((row["clock_mhz"], row["throttle_reasons"], row["timing"]), (1234, ["power cap"], "graph"))
        self.assertNotIn("copy_time", rounds_of(result, "add/n:1000/fp32/eigen")[0])

    def test_each_round_has_two_fresh_workers_a_new_order_and_the_first_rounds_choice(self):
        result = self.json(*add(*range(100, 108)), *BARE)
        pids = dict.fromkeys(pid for pid, _, _ in self.prepared())
        workers = [[entry for entry in self.prepared() if entry[0] == pid] for pid in pids]
        self.assertEqual([{entry[1] for entry in cases} for cases in workers], [{"eigen"}, {"cuda", "cudnn"}] * 3)
        self.assertEqual(len({cases[0][0] for cases in workers}), 6)
        self.assertEqual(len({tuple(entry[1:] for entry in cases) for cases in workers}), 6)
        algorithms = {row["algorithm"] for row in rounds_of(result, "add/n:100/fp32/cuda")}
        self.assertEqual(algorithms, {f"chosen by {workers[1][0][0]}"})

    def test_the_sides_of_a_ratio_are_measured_together(self):
        self.json(*add(*range(100, 108)), *BARE, "--rounds=1")
        sizes = [n for n, _ in itertools.groupby(n for _, _, n in self.prepared())]
        self.assertEqual(sorted(sizes), list(range(100, 108)))

    def test_a_round_is_the_median_of_samples_that_carry_their_probes(self):
        result = self.json(*add(100, 101), *BARE, "--rounds=1")
        for backend, count, probes in [
            ("eigen", 5, {"arithmetic_probe", "memory_probe", "lone_probe"}),
            ("cuda", 3, {"launch_probe"}),
        ]:
            (row,) = rounds_of(result, f"add/n:100/fp32/{backend}")
            self.assertEqual(
                [sample.keys() - {"call_time", "copy_time"} for sample in row["samples"]], [probes] * count
            )
            self.assertEqual(row["call_time"], statistics.median(sample["call_time"] for sample in row["samples"]))
        for sample in rounds_of(result, "add/n:100/fp32/cuda")[0]["samples"]:
            self.assertGreaterEqual(sample["copy_time"], sample["call_time"])

    def test_samples_come_after_other_cases_have_run_and_are_checked(self):
        self.script("eigen:100=displaced,eigen:101=displaced")
        (case,) = unmeasured(self.json(*add(100, 101), *BARE, "--backend=eigen", "--rounds=1", code=3)).values()
        self.assertEqual(case["name"], f"add/n:{self.prepared()[0][2]}/fp32/eigen")
        self.assertIn("in the timed launches", case["reason"])

    def test_a_host_that_other_programs_load_is_named(self):
        for _ in os.sched_getaffinity(0):
            spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"])
            self.addCleanup(spinner.wait)
            self.addCleanup(spinner.kill)
        done = self.bench(*add(100), "--backend=eigen", "--min-time=1", "--rounds=1", "--no-roofs", "--out=r.json")
        self.assertRegex(done.stdout, r"The host was busy.*other programs took \d+%")
        self.assertTrue(strict_json((self.folder / "r.json").read_text())["context"]["host"]["busy"])

    def test_csv_gives_every_time_and_speed_up_its_range(self):
        rows = {
            row["backend"]: row
            for row in csv.DictReader(self.bench(*add(1000), *BARE, "--format=csv").stdout.splitlines())
        }
        gpu = rows["cuda"]
        for name, unit in [("time", "_ns"), ("call_time", "_ns"), ("speedup", ""), ("speedup_over_best_cpu", "")]:
            low, value, high = (float(gpu[name + part + unit]) for part in ["_low", "", "_high"])
            self.assertTrue(low < value < high, name)
        self.assertAlmostEqual(float(gpu["speedup"]), float(rows["eigen"]["time_ns"]) / float(gpu["call_time_ns"]), 5)
        self.assertEqual(gpu["best_cpu"], rows["eigen"]["name"])

    def test_show_prints_what_run_printed_in_every_format(self):
        for style in ["table", "json", "csv", "markdown"]:
            printed = self.bench(*add(1000), *BRIEF, "--rounds=1", "--out=r.json", f"--format={style}").stdout
            self.assertEqual(self.bench("show", "r.json", f"--format={style}").stdout, printed)

    def test_csv_has_a_row_a_case(self):
        self.script("cudnn:1000=unsupported")
        rows = csv.DictReader(io.StringIO(self.bench(*add(1000), *BRIEF, "--format=csv").stdout))
        cells = {row["name"].split("/")[-1]: (row["status"], row["time_ns"]) for row in rows}
        self.assertEqual((cells["cuda"], cells["cudnn"]), (("measured", "40000"), ("skipped", "")))

    def test_rows_say_when_they_ran_in_cache_or_without_a_graph(self):
        self.script("cuda:10=uncapturable")
        result = self.json(*add(10, 1000), *BRIEF, "--rounds=1", "--backend=cuda")
        labels = [(row["timing"], row["in_cache"]) for row in result["benchmarks"] if row["run_type"] == "iteration"]
        self.assertEqual(labels, [("stream", False), ("graph", True)])

    def test_a_cold_cache_rotates_through_three_times_its_size(self):
        self.bench(*add(1024), *BARE, "--rounds=1", "--backend=cuda", "--cache=cold")
        self.assertEqual(len(self.prepared()), 3 * 65536 // (3 * 4096))

    def test_a_cpus_roof_is_the_best_of_three_tries(self):
        self.script("eigen:1=spells")
        roofs = self.json(*add(100), *BRIEF, "--rounds=5", "--backend=eigen")["context"]["roofs"]
        self.assertEqual([n for _, _, n in self.prepared() if n in (1, 100)], [100, 1] * 3 + [100] * 2)
        self.assertLess(roofs["cpu"]["launch_time"], 2e6)

    def test_sustain_holds_the_load(self):
        start = time.monotonic()
        result = self.json(*add(100), "--rounds=1", "--backend=cuda", "--sustain=0.5")
        self.assertGreaterEqual(time.monotonic() - start, 0.5)
        self.assertEqual(result["context"]["settings"]["sustain"], 0.5)

    def test_energy_comes_from_the_counter_or_is_absent(self):
        def sustained(*options):
            result = self.json(*add(100), "--rounds=1", "--backend=cuda", "--no-roofs", *options)
            return rounds_of(result, "add/n:100/fp32/cuda")[0]

        row = sustained("--sustain=2")
        self.assertAlmostEqual(row["watts"], 250, delta=75)
        self.assertGreater(row["joules"], 0)
        self.assertNotIn("watts", sustained())
        self.script("cuda:gpu=unmetered")
        self.assertFalse({"watts", "joules"} & sustained("--sustain=1").keys())

    def test_a_workload_is_a_weighted_sum_that_show_repeats(self):
        (self.folder / "mine.csv").write_text("problem,count\nadd/n:8/fp32,3\nadd/n:9/fp32,1\n")
        printed = self.bench("--workload=mine.csv", *BARE, "--rounds=1", "--backend=cuda", "--out=r.json").stdout
        self.assertRegex(printed, r"total +160 us \([\d.-]+\)\n +3 +75% +add/n:8/fp32\n +1 +25% +add/n:9/fp32")
        self.assertIn("leaves out everything else", printed)
        self.assertEqual(self.bench("show", "r.json").stdout, printed)

    def test_without_a_gpu_the_cpu_is_measured_and_the_reason_given(self):
        self.script("cuda:gpu=none")
        done = self.bench(*add(100), *BRIEF, "--format=json")
        result = strict_json(done.stdout)
        self.assertIn("the fake GPU is away", done.stderr)
        self.assertIsNone(result["context"]["gpu"])
        self.assertEqual(len(rounds_of(result, "add/n:100/fp32/eigen")), 3)
        self.assertEqual(unmeasured(result)["add/n:100/fp32/cudnn"]["status"], "skipped")
        for insisting in [["--require-gpu"], ["--backend=eigen,cuda"], ["--backend=eigen", "--require-gpu"]]:
            self.assertIn("the fake GPU is away", self.bench(*add(100), *insisting, code=4).stderr)

    def test_a_backend_or_a_device_that_is_not_there_is_exit_4(self):
        for asking in ["--backend=cublas", "--filter=cublas", "--problem=add/n:8/fp32/cublas", "--device=2"]:
            self.bench(asking, code=4)

    def test_device_all_writes_a_file_a_gpu(self):
        self.bench(*add(100), *BRIEF, "--rounds=1", "--device=all", "--out=r.json")
        for index in [0, 1]:
            self.assertEqual(self.json("show", f"r.gpu{index}.json")["context"]["gpu"]["index"], index)

    def test_google_benchmarks_flags_are_aliases(self):
        flags = ["--benchmark_filter=cuda$", "--benchmark_repetitions=2", "--benchmark_min_time=0.001s"]
        done = self.bench(
            *add(100), *flags, "--benchmark_format=json", "--benchmark_out=r.csv", "--benchmark_out_format=csv"
        )
        self.assertEqual(len(rounds_of(strict_json(done.stdout), "add/n:100/fp32/cuda")), 2)
        self.assertTrue((self.folder / "r.csv").read_text().startswith("name,status,time_ns"))
        self.assertEqual(self.bench(*add(100), *flags, "--benchmark_list_tests=true").stdout, "add/n:100/fp32/cuda\n")

    def on_terminal(self, *arguments):
        reader, terminal = pty.openpty()
        with subprocess.Popen([BENCH, *arguments], stdout=terminal, stderr=terminal, env=self.environment):
            os.close(terminal)
            shown = b""
            try:
                while block := os.read(reader, 4096):
                    shown += block
            except OSError:
                os.close(reader)
        return shown.decode()

    def test_colour_and_the_bar_appear_only_on_a_terminal(self):
        self.environment.pop("NO_COLOR", None)
        shown = self.on_terminal(*add(100), "--backend=eigen", "--sustain=0.6")
        self.assertIn("\x1b[1m", shown)
        self.assertRegex(shown, r"\[#+ *\] round 3/3, about 0:0\d left")
        piped = self.bench(*add(100), *BRIEF)
        self.assertNotIn("\x1b", piped.stdout + piped.stderr)
        self.environment["NO_COLOR"] = "1"
        self.assertNotIn("\x1b[1m", self.on_terminal(*add(100), *BRIEF))


class Calibration(BenchTest):
    def test_only_a_memory_bound_case_records_the_reading_of_its_tensors(self):
        product = "gemm/m:128/n:128/k:128/fp32"
        result = self.json(*add(1000), f"--problem={product}", *BARE, "--backend=eigen")
        self.assertEqual([row["read_time"] > 0 for row in rounds_of(result, "add/n:1000/fp32/eigen")], [True] * 3)
        self.assertEqual(["read_time" in row for row in rounds_of(result, f"{product}/eigen")], [False] * 3)


unittest.main()
