"""Crashes, hangs, wrong outputs, signals and full disks."""

import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from harness import BENCH, BRIEF, FakeTest, add, rounds_of, unmeasured


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class Faults(FakeTest):
    def test_each_fault_costs_one_case_and_the_rest_go_on(self):
        faults = {
            "crash": ("failed", "signal 6 (Aborted): last words"),
            "exit": ("failed", "exited with code 0"),
            "hang": ("failed", "timed out after 2 s"),
            "error": ("failed", "illegal memory access"),
            "impossible": ("failed", "faster than the hardware allows"),
            "wrong": ("wrong", "element"),
            "tail": ("wrong", "unwritten"),
            "once": ("wrong", "in the timed launches"),
            "early": ("wrong", "relative error"),
            "unsupported": ("skipped", "not this one"),
        }
        sizes = dict(enumerate(faults, start=1000))
        self.script(",".join(f"cuda:{n}={fault}" for n, fault in sizes.items()) + ",cudnn:1000=chatter")
        result = self.json(*add(*sizes), *BRIEF, "--rounds=2", "--timeout=2", code=3)
        self.assertTrue(result["context"]["complete"])
        self.assertEqual(len(result["unmeasured"]), len(faults))
        for n, fault in sizes.items():
            with self.subTest(fault):
                case = unmeasured(result)[f"add/n:{n}/fp32/cuda"]
                self.assertEqual(case["status"], faults[fault][0])
                self.assertIn(faults[fault][1], case["reason"])
                self.assertEqual(rounds_of(result, case["name"]), [])
                self.assertEqual(len(rounds_of(result, f"add/n:{n}/fp32/cudnn")), 2)

    def test_verify_names_a_wrong_case(self):
        self.script("cuda:64=wrong")
        printed = self.bench("verify", *add(64), code=3).stdout
        self.assertIn("WRONG add/n:64/fp32/cuda", printed)
        self.assertIn("2 verified, 1 wrong", printed)

    def test_verify_repeats_catch_a_later_launch(self):
        self.script("cuda:64=once")
        self.bench("verify", *add(64))
        self.bench("verify", *add(64), "--repeat=2", code=3)

    def test_a_module_that_kills_its_worker_or_is_damaged_is_unavailable(self):
        self.script("cudnn:load=crash")
        (self.modules / "cublas.so").write_text("not a library")
        result = self.json(*add(100), *BRIEF)
        self.assertIn("last words", result["context"]["unavailable"]["cudnn"])
        self.assertIn("does not load", result["context"]["unavailable"]["cublas"])
        self.assertEqual(len(rounds_of(result, "add/n:100/fp32/cuda")), 3)

    def test_a_module_from_another_build_is_refused(self):
        library = next(
            line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libm." in line
        )
        shutil.copy(library, self.modules / "cudnn.so")
        self.assertIn("another build", self.bench("--backend=cudnn", code=4).stderr)

    def test_a_cpu_call_of_over_five_seconds_is_skipped(self):
        self.script("eigen:100=slow")
        case = unmeasured(self.json(*add(100), "--backend=eigen"))["add/n:100/fp32/eigen"]
        self.assertEqual((case["status"], case["reason"]), ("skipped", "one CPU call would take over 5 s"))

    def test_emulated_precision_is_switched_off_and_recorded(self):
        self.environment["CUBLAS_EMULATE_SINGLE_PRECISION"] = "1"
        result = self.json(*add(100), "--backend=cuda", "--min-time=0.001", "--no-roofs")
        self.assertEqual(result["context"]["environment"]["CUBLAS_EMULATE_SINGLE_PRECISION"], "1")
        self.assertEqual(result["unmeasured"], [])

    def test_a_cudnn_without_its_precompiled_kernels_is_recorded(self):
        self.environment["CUDNN_LIB_CONFIG"] = "GRAPH_JIT_ONLY"
        result = self.json(*add(100), "--backend=cuda", "--min-time=0.001", "--no-roofs")
        self.assertEqual(result["context"]["environment"]["CUDNN_LIB_CONFIG"], "GRAPH_JIT_ONLY")

    def test_what_cannot_fit_is_skipped_without_being_prepared(self):
        result = self.json(*add(10**14), "--backend=eigen,cuda")
        reasons = [case["reason"] for case in result["unmeasured"]]
        self.assertEqual(reasons, ["does not fit in host memory", "does not fit in GPU memory"])
        self.assertEqual(self.prepared(), [])

    def stop_while_hanging(self, stop, *arguments):
        self.script("cuda:100=hang")
        self.log.unlink(missing_ok=True)
        command = [BENCH, *add(100), *BRIEF, "--backend=eigen,cuda", "--out=r.json", *arguments]
        with subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=subprocess.DEVNULL) as process:
            wait_until(lambda: len(self.prepared()) == 2)
            process.send_signal(stop)
        wait_until(lambda: not any(is_running(pid) for pid, _, _ in self.prepared()))
        self.script("")
        return process.returncode

    def test_a_stop_signal_keeps_what_was_measured_and_resume_carries_on(self):
        for stop in [signal.SIGINT, signal.SIGTERM]:
            self.assertEqual(self.stop_while_hanging(stop), 128 + stop)
            kept = self.json("show", "r.json")
            self.assertFalse(kept["context"]["complete"])
            self.assertEqual(len(rounds_of(kept, "add/n:100/fp32/eigen")), 1)
        self.assertIn("incomplete", self.bench("show", "r.json").stdout)

        again = [*add(100), *BRIEF, "--backend=eigen,cuda", "--out=r.json", "--resume"]
        self.assertIn("differs in --seed", self.bench(*again, "--seed=2", code=2).stderr)
        whole = self.json(*again)
        self.assertTrue(whole["context"]["complete"])
        times = [[row["real_time"] for row in rounds_of(each, "add/n:100/fp32/eigen")] for each in (kept, whole)]
        self.assertEqual((len(times[1]), times[1][0]), (3, times[0][0]))
        self.assertEqual(len(rounds_of(whole, "add/n:100/fp32/cuda")), 3)

    def test_resume_keeps_the_launch_cost_of_a_file_from_before_the_option(self):
        self.stop_while_hanging(signal.SIGTERM)
        path = self.folder / "r.json"
        path.write_text(path.read_text().replace('"launch-cost": "settled",', ""))
        again = [*add(100), *BRIEF, "--backend=eigen,cuda", "--out=r.json", "--resume"]
        self.assertIn("differs in --launch-cost", self.bench(*again, "--launch-cost=settled", code=2).stderr)
        self.assertEqual(self.json(*again)["context"]["settings"]["launch-cost"], "fresh")

    def test_a_kill_takes_the_worker_along_and_leaves_the_earlier_file(self):
        (self.folder / "r.json").write_text("earlier")
        self.stop_while_hanging(signal.SIGKILL)
        self.assertEqual([(path.name, path.read_text()) for path in self.folder.iterdir()], [("r.json", "earlier")])

    def test_a_full_disk_leaves_the_earlier_file_and_still_prints_the_table(self):
        def allow_only_small_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        (self.folder / "r.json").write_text("earlier")
        done = self.bench(*add(100), *BRIEF, "--out=r.json", code=2, preexec_fn=allow_only_small_files)
        self.assertIn("cannot write r.json", done.stderr)
        self.assertIn("as fast as the CPU", done.stdout)
        self.assertEqual([(path.name, path.read_text()) for path in self.folder.iterdir()], [("r.json", "earlier")])


unittest.main()
