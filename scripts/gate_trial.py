#!/usr/bin/env python3
"""Count how often `bench check` raises an alarm on this machine, with or without a planted slowdown.

  bench baseline save --suite=quick --dir=/tmp/trial
  scripts/gate_trial.py --checks=20 -- --dir=/tmp/trial
  scripts/gate_trial.py --plant=gemm/m:1024/n:1024/k:1024/fp32/eigen --percent=50 -- --dir=/tmp/trial
  scripts/gate_trial.py --plant=gemm/m:1024/n:1024/k:1024/fp32/eigen --percent=25 --against -- --suite=quick

The slowdown goes into a copy of the build, which scripts/test must have made.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD = Path(os.environ.get("BENCH_BUILD_DIR", Path(__file__).resolve().parents[1] / "build"))


def planted_copy(folder: Path, cases: set[str], percent: float) -> Path:
    shutil.copytree(BUILD / "lib" / "bench", folder / "lib" / "bench")
    (folder / "bin").mkdir()
    for module in {path for case in cases for path in (folder / "lib" / "bench").glob(case.split("/")[-1] + "*.so")}:
        module.rename(f"{module}.real")
        shutil.copy(BUILD / "tests" / "planted.so", module)
        Path(f"{module}.plant").write_text(f"{percent / 100} {' '.join(cases)}\n")
    return Path(shutil.copy(BUILD / "bin" / "bench", folder / "bin"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--checks", type=int, default=10)
    parser.add_argument("--plant", metavar="CASE", action="append", default=[], help="a case to slow down; repeatable")
    parser.add_argument("--percent", type=float, default=50)
    parser.add_argument("--against", action="store_true", help="judge against the unchanged build, not a baseline")
    parser.add_argument("arguments", nargs="*", help="for `bench check`, after --")
    options = parser.parse_args()

    planted = set(options.plant)
    caught = false_alarms = 0
    detectable: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        command = [
            str(planted_copy(Path(folder), planted, options.percent)),
            "check",
            "--format=json",
            *options.arguments,
        ]
        if options.against:
            command.append(f"--against={BUILD / 'bin' / 'bench'}")
        for check in range(1, options.checks + 1):
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode > 1:
                print(done.stdout, done.stderr, file=sys.stderr)
                return done.returncode
            report = json.loads(done.stdout)
            slower = {case["name"] for case in report["cases"] if case["verdict"] == "slower"}
            caught += bool(planted) and planted <= slower
            false_alarms += bool(slower - planted)
            detectable += [case["detectable"] for case in report["cases"] if case.get("detectable")]
            shown = [case for case in report["cases"] if case["name"] in slower | planted and case["ratio"]]
            print(
                f"{check}: {report['summary']}", *(f"{case['name']} {case['ratio']:.2f}x" for case in shown), flush=True
            )
    print(f"Of {options.checks} checks, {false_alarms} blamed an unchanged case and {caught} caught every plant.")
    print(f"The median case would have shown a slowdown of {statistics.median(detectable):.0%}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
