#!/usr/bin/env python3
"""Time bench's problems in PyTorch, on the CPU and the GPU, and write bench's result format.

  bench list --filter=lstm | scripts/time_in_pytorch.py --out=torch.json
  scripts/time_in_pytorch.py --beside=result.json --out=both.json && bench show both.json

Each output is checked against PyTorch's own float64 result. Each round is a fresh process.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from copy import deepcopy
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path

from pytorch.names import Problem, parse_problem
from pytorch.result_file import Row, assemble, write_atomically

BAD_INPUT, CASE_FAULT, UNAVAILABLE = 2, 3, 4


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="problems or cases (default: those of --beside, or standard input)")
    parser.add_argument("--out", type=Path, required=True, help="the result file to write")
    parser.add_argument("--beside", type=Path, help="a result of bench on this machine, whose rows go in --out too")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--backend", choices=["torch-cpu", "torch-cuda"], help="only this one")
    parser.add_argument("--threads", type=int, default=0, help="default: that of --beside, or PyTorch's own")
    arguments = parser.parse_args()
    if arguments.rounds < 1 or arguments.threads < 0:
        parser.error("--rounds and --threads must be positive")
    if arguments.out.is_dir() or not os.access(arguments.out.resolve().parent, os.W_OK):
        parser.error(f"cannot write {arguments.out}")
    return arguments


def read_beside(path: Path) -> Row:
    try:
        result: Row = json.loads(path.read_bytes())
        if result["context"]["bench_format"] == 1:
            return result
    except (ValueError, LookupError, TypeError):
        pass
    raise ValueError(f"{path} is not a whole result file of bench in format 1")


def require_plain_settings(beside: Row) -> None:
    """PyTorch's rows would be stored under settings that they were not measured with."""
    settings = beside["context"].get("settings", {})
    for name, plain in {"data": "uniform", "cache": "warm", "sustain": 0}.items():
        if settings.get(name, plain) != plain:
            raise ValueError(f"--beside was measured with --{name}={settings[name]}, which this script cannot match")


def wanted_problems(names: list[str], beside: Row | None) -> list[Problem]:
    if not names and beside:
        names = [row["run_name"] for row in beside["benchmarks"]]
    elif not names:
        names = sys.stdin.buffer.read().decode("utf-8-sig").splitlines()
    problems = {problem.name: problem for problem in (parse_problem(name) for name in names if name.strip())}
    if not problems:
        raise ValueError("no problem is named")
    return list(problems.values())


def one_round(problems: list[Problem], backends: list[str], threads: int) -> tuple[Row, list[Row]]:
    from pytorch.timing import describe_machine, measure  # Here, so that only the workers load PyTorch.

    machine = describe_machine(threads)
    return machine, [row for problem in problems for row in measure(problem, backends)]


def main() -> int:
    arguments = parse_arguments()
    try:
        beside = read_beside(arguments.beside) if arguments.beside else None
        if beside:
            require_plain_settings(beside)
        problems = wanted_problems(arguments.names, beside)
    except (OSError, ValueError) as error:
        print(f"time_in_pytorch: {error}", file=sys.stderr)
        return BAD_INPUT
    if find_spec("torch") is None:
        print(f"time_in_pytorch: {sys.executable} has no PyTorch; try: pip install torch", file=sys.stderr)
        return UNAVAILABLE

    backends = [arguments.backend] if arguments.backend else ["torch-cpu", "torch-cuda"]
    threads = arguments.threads or (beside["context"]["settings"]["threads"] if beside else 0)
    result: Row = {}
    outcomes: list[Row] = []
    finished = 0
    try:
        while finished < arguments.rounds:
            print(f"time_in_pytorch: round {finished + 1} of {arguments.rounds}", file=sys.stderr)
            with ProcessPoolExecutor(1, get_context("spawn")) as worker:
                machine, rows = worker.submit(one_round, problems, backends, threads).result()
            outcomes += rows
            finished += 1
            # After every round, so that a kill or a scheduler's time limit loses only the one in hand.
            result = assemble(machine, outcomes, arguments.rounds, finished == arguments.rounds, deepcopy(beside))
            write_atomically(arguments.out, result)
    except (BrokenProcessPool, KeyboardInterrupt) as error:
        print(f"time_in_pytorch: stopped after {finished} rounds: {error!r}", file=sys.stderr)
    if finished == 0:
        return CASE_FAULT

    faults = [case for case in result["unmeasured"] if case["status"] != "skipped"]
    for case in faults:
        print(f"time_in_pytorch: {case['name']} {case['status']}: {case['reason']}", file=sys.stderr)
    return CASE_FAULT if faults or finished < arguments.rounds else 0


if __name__ == "__main__":
    sys.exit(main())
