"""No output wipes out a baseline or a better result, and --resume mixes no runs."""

import json
import subprocess
import time
import unittest

from harness import BARE, BENCH, FakeTest, add, rounds_of, strict_json

RUN = [*BARE, "--backend=cuda", "--out=r.json"]


class KeptFiles(FakeTest):
    def text(self, name):
        return (self.folder / name).read_text()

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def start_and_reach_a_case(self, *arguments):
        self.log.unlink(missing_ok=True)
        run = subprocess.Popen(
            [BENCH, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(run.kill)
        while not self.prepared() and run.poll() is None:
            time.sleep(0.01)
        return run

    def test_no_output_replaces_a_baseline_or_another_output(self):
        self.bench("baseline", "save", *add(1), *BARE, "--backend=cuda", "--rounds=1")
        (baseline,) = (self.folder / "baselines").iterdir()
        (self.folder / "link").symlink_to(baseline)
        (self.folder / "baselines/thresholds.csv").write_text("x,1\n")
        before = baseline.read_text()
        for arguments, cause in [
            (["check", f"--out={baseline}"], "it is a baseline"),
            (["check", "--junit=link"], "it is a baseline"),
            (["check", "--junit=baselines/thresholds.csv"], "also an input"),
            (["check", "--out=x", "--junit=./x"], "the same file"),
            (["history", "baselines", f"--html={baseline}"], "it is a result file"),
        ]:
            self.assertIn(cause, self.bench(*arguments, code=2).stderr)
        self.assertEqual(baseline.read_text(), before)
        self.assertIn("take it for a baseline", self.bench("check", "--out=baselines/new.json").stderr)

    def test_a_good_file_outlives_empty_failed_and_stopped_runs(self):
        for _ in range(2):
            self.bench(*add(1), *RUN)
        self.assertEqual(self.files(), ["r.json"])
        good = self.text("r.json")
        self.script("cuda:1=crash")
        self.assertIn("kept as r.json.previous", self.bench(*add(1), *RUN, code=3).stderr)
        self.assertEqual(strict_json(self.text("r.json"))["unmeasured"][0]["status"], "failed")
        self.script("cuda:1=unsupported")
        self.bench(*add(1), *RUN)
        self.script("cuda:1=hang")
        run = self.start_and_reach_a_case(*add(1), *RUN)
        run.terminate()
        run.communicate()
        self.assertEqual(self.files(), ["r.json", "r.json.previous"])
        self.assertEqual(self.text("r.json.previous"), good)

    def test_a_stopped_run_never_takes_the_name_of_a_whole_one(self):
        self.bench(*add(1), *RUN)
        good = self.text("r.json")
        for _ in range(2):
            run = self.start_and_reach_a_case(*add(1), *RUN, "--rounds=10000")
            while len(self.prepared()) < 2:
                time.sleep(0.01)
            run.terminate()
            self.assertIn("this run was stopped", run.communicate()[1])
        self.assertEqual(self.files(), ["r.json", "r.json.previous", "r.json.previous.1"])
        self.assertEqual(self.text("r.json.previous"), good)

    def test_a_check_that_failed_keeps_the_earlier_file(self):
        self.bench("baseline", "save", *add(1), *BARE, "--backend=cuda", "--rounds=1")
        self.bench("check", "--out=r.json")
        good = self.text("r.json")
        self.script("cuda:1=wrong")
        self.bench("check", "--out=r.json", code=3)
        self.assertEqual(self.text("r.json.previous"), good)

    def test_two_runs_at_once_both_survive(self):
        self.script("cuda:3=hang")
        slow = self.start_and_reach_a_case(*add(1, 3), *RUN, "--rounds=1", "--timeout=600")
        self.bench(*add(2), *RUN)
        quick = self.text("r.json")
        slow.terminate()
        self.assertIn("another run wrote the same file", slow.communicate()[1])
        self.assertEqual(self.text("r.json.previous"), quick)

    def test_resume_tries_a_failed_case_again_but_not_a_wrong_one(self):
        self.script("cuda:1=crash,cuda:2=wrong")
        self.bench(*add(1, 2), *RUN, code=3)
        self.script("")
        self.bench(*add(1, 2), *RUN, "--resume", code=3)
        result = strict_json(self.text("r.json"))
        self.assertEqual(len(rounds_of(result, "add/n:1/fp32/cuda")), 3)
        self.assertEqual([case["status"] for case in result["unmeasured"]], ["wrong"])

    def test_resume_refuses_another_commit_or_host(self):
        self.bench(*add(1), *RUN)
        own = self.text("r.json")
        for key, cause in [("commit", "the commit (other before"), ("host_name", "the host (other before")]:
            result = strict_json(own)
            result["context"][key] = "other"
            (self.folder / "r.json").write_text(json.dumps(result))
            self.assertIn(cause, self.bench(*add(1), *RUN, "--resume", code=2).stderr)
            self.assertEqual(strict_json(self.text("r.json")), result)

    def test_resume_refuses_another_card_of_the_model(self):
        self.script("cuda:card=x")
        self.bench(*add(1), *RUN)
        self.script("cuda:card=y")
        self.assertIn("differs in the GPU", self.bench(*add(1), *RUN, "--resume", code=2).stderr)


unittest.main()
