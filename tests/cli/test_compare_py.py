"""Google Benchmark's compare.py reads our files. Skipped without libbenchmark-tools and python3-scipy."""

import subprocess
import sys
import unittest
from pathlib import Path

from harness import BRIEF, SKIPPED, FakeTest, add

COMPARE = ["/usr/bin/python3", "/usr/share/benchmark/compare.py"]


class ComparePy(FakeTest):
    def test_it_compares_two_runs(self):
        self.script("cudnn:1000=unsupported")
        for name in ["old.json", "new.json"]:
            self.bench(*add(1000), *BRIEF, f"--out={name}")
        command = [*COMPARE, "--no-color", "benchmarks", "old.json", "new.json"]
        printed = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True).stdout
        self.assertRegex(printed, r"add/n:1000/fp32/cuda_median +[+-]0\.0000 .* 40000 +40000")
        self.assertIn("add/n:1000/fp32/eigen_pvalue", printed)
        self.assertNotIn("cudnn", printed)


if not all(Path(part).exists() for part in COMPARE) or subprocess.run([COMPARE[0], "-c", "import scipy"]).returncode:
    sys.exit(SKIPPED)
unittest.main()
