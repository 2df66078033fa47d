"""scripts/time_in_pytorch.py agrees with bench on names and on the file. Its timing is tested where PyTorch is."""

import json
import os
import signal
import subprocess
import sys
import unittest
from importlib.util import find_spec

from harness import BRIEF, ROOT, BenchTest, add, rounds_of

sys.path.insert(0, str(ROOT / "scripts"))
from pytorch.names import parse_problem
from pytorch.result_file import assemble, write_atomically

SCRIPT = [sys.executable, "-B", ROOT / "scripts/time_in_pytorch.py"]


class PytorchScript(BenchTest):
    def test_it_prints_every_name_as_bench_does(self):
        names = self.bench("list", "--suite=full").stdout.split() + self.bench("list", "--suite=edge").stdout.split()
        self.assertGreater(len(names), 100)
        for name in names:
            operation, *keys, precision, implementation = name.upper().split("/")
            scrambled = "/".join([operation, *reversed(keys), precision, implementation])
            self.assertEqual(parse_problem(scrambled).name, name.rpartition("/")[0])

    def test_a_bad_name_is_exit_2(self):
        done = subprocess.run(
            [*SCRIPT, "add/n:0/fp32", "--out=r.json"], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 2)
        self.assertIn("n must be a whole number above 0", done.stderr)

    def test_it_refuses_to_stand_beside_other_data(self):
        self.bench(*add(8), *BRIEF, "--backend=eigen", "--rounds=1", "--no-roofs", "--data=zeros", "--out=zeros.json")
        command = [*SCRIPT, "--beside=zeros.json", "--out=r.json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("--data=zeros", done.stderr)

    def test_bench_reads_its_rows_beside_its_own(self):
        beside = self.json(*add(8, 9), *BRIEF, "--backend=eigen", "--rounds=1")
        row = {"name": "add/n:8/fp32/torch-cpu", "backend": "torch-cpu", "status": "measured"}
        machine = {"cpu": {"threads": 1, "isa": "any"}, "libraries": {"torch": "2"}}
        outcomes = [row | {"real_time": time, "call_time": time} for time in (30, 10, 20)]
        write_atomically(self.folder / "r.json", assemble(machine, outcomes, 3, True, beside))
        lines = self.bench("show", "r.json", "--format=csv").stdout.splitlines()
        self.assertTrue(lines[2].startswith("add/n:8/fp32/torch-cpu,measured,20,"), lines)
        self.assertTrue(lines[3].startswith("add/n:9/fp32/eigen,"), lines)

    @unittest.skipUnless(find_spec("torch"), "needs PyTorch")
    def test_it_times_every_operation(self):
        names = self.bench("list", "--suite=quick", "--filter=fp32/eigen").stdout
        added = "--filter=(attention|gru|layernorm|softmax|pass:|directions|batch:3/fp|gelu|silu).*32/eigen$"
        names += self.bench("list", "--suite=edge", added).stdout
        self.assertIn("lstm_train/", names)
        self.assertIn("attention/", names)
        subprocess.run([*SCRIPT, "--out=r.json", "--rounds=1"], input=names, cwd=self.folder, text=True, check=True)
        result = self.json("show", "r.json")
        for name in names.split():
            self.assertEqual(len(rounds_of(result, name.replace("eigen", "torch-cpu"))), 1, name)

    @unittest.skipUnless(find_spec("torch"), "needs PyTorch")
    def test_a_kill_keeps_the_finished_rounds(self):
        command = [*SCRIPT, "add/n:8/fp32", "--backend=torch-cpu", "--out=r.json"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True, process_group=0) as script:
            next(line for line in script.stderr if "round 2 of 3" in line)
            os.killpg(script.pid, signal.SIGKILL)
        result = json.loads((self.folder / "r.json").read_text())
        self.assertFalse(result["context"]["complete"])
        self.assertEqual(len(rounds_of(result, "add/n:8/fp32/torch-cpu")), 1)


unittest.main()
