"""Run clang-tidy on every source that the build in the given folder compiles, CUDA included."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-22"
CONFIG = Path(__file__).resolve().parents[2] / ".clang-tidy"


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def clang_flags(source: Path, command: str) -> list[str]:
    """What clang needs of a g++ or nvcc command line."""
    words = shlex.split(command.replace("-isystem=", "-isystem ").replace("-isystem ", "-isystem"))
    flags = [word for word in words if re.match(r"-I|-isystem|-D|-march=|-fopenmp", word)]
    flags += ["-std=c++20", "-idirafter", output_of("g++", "-print-file-name=include")]  # For omp.h.
    if source.suffix == ".cu":
        toolkit = Path(words[0]).parents[1]
        flags += [
            "-xcuda",
            f"--cuda-path={toolkit}",
            f"-isystem{toolkit}/include/cccl",  # Where CUDA 13 keeps <cuda/ptx>.
            "--cuda-host-only",
            "--cuda-gpu-arch=sm_90",
            "-nocudalib",
            "-Wno-unknown-cuda-version",
        ]
    return flags


def check(source: Path, flags: list[str]) -> bool:
    # A unity file is made of includes of sources.
    checks = ["--checks=-bugprone-suspicious-include"] if source.parent.name == "Unity" else []
    done = subprocess.run(
        [TIDY, "--quiet", f"--config-file={CONFIG}", *checks, str(source), "--", *flags], capture_output=True, text=True
    )
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main(build: Path, pattern: str = "") -> int:
    units: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        is_ours = not source.is_relative_to(build) or source.parent.name == "Unity"
        if is_ours and re.search(pattern, str(source)):
            units.setdefault(source, clang_flags(source, entry["command"]))
    joined = "".join(source.read_text() for source in units if source.parent.name == "Unity")
    # The joined files take longest, and go first so that no core waits at the end.
    in_order = sorted(units, key=lambda source: source.parent.name != "Unity")
    units = {source: units[source] for source in in_order if f'"{source}"' not in joined}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(check, units, units.values()))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} sources are clean")
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), *sys.argv[2:]))
