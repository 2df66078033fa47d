#!/usr/bin/env python3
"""Write the docs' tables of kernel times from the published runs.

A line `<!-- table: NAME -->` marks each one. With --check, nothing is written, and a stale table exits 1.
"""

import argparse
import csv
import functools
import json
import math
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parents[1]
BENCH = Path(os.environ.get("BENCH_BUILD_DIR", ROOT / "build")) / "bin" / "bench"
PAGES = [ROOT / "README.md", ROOT / "docs/kernels.md", ROOT / "docs/hardware.md"]
LIBRARIES = {"cuBLAS": ["cublas"], "cuDNN": ["cudnn"], "Library": ["cublas", "cudnn"]}
LARGE_GEMM = r"gemm/m:(2048|4096|8192)/n:\1/k:\1"
RESNET = r"conv/.*/pad:\d+"
CLUSTER_BARRIER_US = 0.42
TIMES = "\N{MULTIPLICATION SIGN}"

Cells = list[str]


@dataclass
class Run:
    """One published run. Sizes are a problem's name without its precision."""

    path: Path
    rows: dict[str, dict[str, str]]

    def sizes(self, pattern: str, precisions: Iterable[str]) -> list[str]:
        cases = (name.rsplit("/", 2) for name in self.rows)
        found = (sizes for sizes, precision, backend in cases if precision in precisions and backend == "cuda")
        return [sizes for sizes in dict.fromkeys(found) if re.fullmatch(pattern, sizes)]

    def figure(self, sizes: str, precision: str, backend: str, column: str) -> float:
        return float(self.rows[f"{sizes}/{precision}/{backend}"][column])

    def own(self, sizes: str, precision: str) -> float:
        return self.figure(sizes, precision, "cuda", "time_ns") / 1e3

    def library(self, sizes: str, precision: str, library: str) -> float:
        """A convolution in NHWC faces the library's faster layout."""
        layouts = [sizes, f"{sizes}/layout:nchw"]
        cases = (f"{layout}/{precision}/{backend}" for layout in layouts for backend in LIBRARIES[library])
        return min(float(self.rows[case]["time_ns"]) for case in cases if case in self.rows) / 1e3

    def ratio(self, sizes: str, precision: str, library: str) -> float:
        return self.library(sizes, precision, library) / self.own(sizes, precision)

    def ratios(self, pattern: str, precision: str, library: str) -> list[float]:
        return [self.ratio(sizes, precision, library) for sizes in self.sizes(pattern, [precision])]


@functools.cache
def run(name: str, card: str = "h100") -> Run:
    path = ROOT / f"results/{card}/{name}.json"
    if not path.exists():
        sys.exit(f"{path} is missing; on that card, run scripts/publish {card} {name}")
    shown = subprocess.run([BENCH, "show", path, "--format=csv"], stdout=subprocess.PIPE, text=True, check=True).stdout
    return Run(path, {row["name"]: row for row in csv.DictReader(shown.splitlines()) if row["time_ns"]})


def time_text(us: float) -> str:
    return f"{us:,.0f}" if us >= 99.95 else f"{us:.1f}"


def ratio_text(ratio: float) -> str:
    return f"{ratio:.2f}{TIMES}"


def keys_of(sizes: str) -> dict[str, str]:
    return dict(part.split(":") for part in sizes.split("/")[1:])


def label(sizes: str, keys: str) -> Cells:
    """The values of these keys, and then the other keys by name."""
    values = keys_of(sizes)
    return [
        ", ".join([" / ".join(values.pop(key) for key in keys.split()), *(" ".join(pair) for pair in values.items())])
    ]


def conv_label(sizes: str) -> Cells:
    size = keys_of(sizes)
    text = f"{size['c']} → {size['k']}, {size['r']}{TIMES}{size['s']} on {size['h']}²"
    notes = {f"stride {size['stride']}": size["stride"] != "1", f"batch {size['n']}": size["n"] != "32"}
    return [", ".join([text, *(note for note, holds in (notes | {"depthwise": "groups" in size}).items() if holds)])]


def lstm_label(sizes: str) -> Cells:
    keys = "input hidden batch steps" if "steps" in sizes else "input hidden batch"
    return [f"`{sizes.split('/')[0]}` {label(sizes, keys)[0]}"]


def lstm_floor(sizes: str, precision: str) -> str:
    """Estimate the least possible time.

    It is the longest of the arithmetic at the card's peak, the bytes at the L2's rate if the run measured it, one
    launch, and a barrier among eight blocks for each step that waits on another.
    """
    lstm = run("lstm")
    roofs = json.loads(lstm.path.read_text())["context"]["roofs"]["gpu"]
    share_of_arithmetic = lstm.figure(sizes, precision, "cuda", "gflops") / roofs["gflops"][precision]
    cache_rate = max((cache["gbytes_per_s"] for cache in roofs.get("caches", [])), default=math.inf)
    share_of_cache = lstm.figure(sizes, precision, "cuda", "gbytes_per_s") / cache_rate
    dependent_steps = int(keys_of(sizes).get("steps", 0)) * (2 if sizes.startswith("lstm_train") else 1)
    at_the_roofs = max(share_of_arithmetic, share_of_cache) * lstm.own(sizes, precision)
    return time_text(max(at_the_roofs, roofs["launch_time"] / 1e3, dependent_steps * CLUSTER_BARRIER_US))


def comparison(
    name: str,
    pattern: str,
    precisions: str,
    library: str,
    heading: str,
    label_of: Callable[[str], Cells],
    more: dict[str, Callable[[str, str], str]] | None = None,
) -> list[Cells]:
    """A row for each size. `more` gives further columns for each precision."""
    times = run(name)
    columns: dict[str, Callable[[str, str], str]] = {
        "own": lambda sizes, precision: time_text(times.own(sizes, precision)),
        library: lambda sizes, precision: time_text(times.library(sizes, precision, library)),
        "Ratio": lambda sizes, precision: ratio_text(times.ratio(sizes, precision, library)),
        **(more or {}),
    }
    places = [(precision, title) for precision in precisions.split() for title in columns]
    table = [[heading, *(f"{precision} own" if title == "own" else title for precision, title in places)]]
    for sizes in times.sizes(pattern, precisions.split()):
        cells = (
            columns[title](sizes, precision) if f"{sizes}/{precision}/cuda" in times.rows else ""
            for precision, title in places
        )
        table.append([*label_of(sizes), *cells])
    return table


def gemm(name: str, pattern: str, precisions: str) -> list[Cells]:
    return comparison(name, pattern, precisions, "cuBLAS", "m / n / k", lambda sizes: label(sizes, "m n k"))


def emulated_gemm() -> list[Cells]:
    def error_of(backend: str) -> Callable[[str, str], str]:
        return lambda sizes, precision: f"{run('models').figure(sizes, precision, backend, 'relative_error'):.1e}"

    errors = {"Own error": error_of("cuda"), "cuBLAS's error": error_of("cublas")}
    return comparison("models", "gemm/.*", "fp32e", "cuBLAS", "m / n / k", lambda sizes: label(sizes, "m n k"), errors)


def conv() -> list[Cells]:
    def in_nchw(sizes: str, precision: str) -> str:
        return ratio_text(run("standard").ratio(f"{sizes}/layout:nchw", precision, "cuDNN"))

    return comparison("standard", "conv/(?!.*nchw).*", "fp32 fp16", "cuDNN", "Layer", conv_label, {"NCHW": in_nchw})


def attention() -> list[Cells]:
    keys = "batch heads kv_heads queries keys dim"
    heading = " / ".join(keys.split())
    return comparison("models", "attention/.*", "bf16", "cuDNN", heading, lambda sizes: label(sizes, keys))


def lstm(name: str, precisions: str, more: dict[str, Callable[[str, str], str]]) -> list[Cells]:
    return comparison(name, "lstm_.*", precisions, "cuDNN", "input / hidden / batch / steps", lstm_label, more)


def spread_text(ratios: list[float]) -> str:
    extremes = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    return ratio_text(geometric_mean(ratios)) + extremes if ratios else ""


def summary() -> list[Cells]:
    groups = {
        "LSTM steps, against cuDNN": ("lstm", "lstm_step/.*", "fp16", "cuDNN"),
        "LSTM sequences, against cuDNN's best algorithm": ("lstm", "lstm_seq/.*", "fp16", "cuDNN"),
        "LSTM training, 7.4M parameters": ("lstm", "lstm_train/input:104/.*", "fp16", "cuDNN"),
        "ResNet-50's convolutions, against cuDNN": ("standard", RESNET, "fp16", "cuDNN"),
        "GEMM from 2048³ up, against cuBLAS": ("standard", LARGE_GEMM, "bf16", "cuBLAS"),
        "Attention, forward, against cuDNN": ("models", "attention/.*", "bf16", "cuDNN"),
    }
    table = [["The library's time over the own kernels': mean (least to most)", "fp32", "fp32e", "fp16 or bf16"]]
    for title, (name, pattern, half, library) in groups.items():
        # fp32e has a column for what was measured in fp32 too.
        strict = run(name).ratios(pattern, "fp32", library)
        emulated = run("models").ratios(pattern, "fp32e", library)
        table.append([title, *map(spread_text, [strict, emulated, run(name).ratios(pattern, half, library)])])
    return table


def wide() -> list[Cells]:
    times = run("wide")
    table = [["Sizes from real models", "Problems", "Over the faster library: mean (least to most)", "Losses"]]
    for title, operation in {"GEMM": "gemm", "Convolution": "conv", "LSTM": "lstm_"}.items():
        cases = [name.rsplit("/", 2) for name in times.rows if name.startswith(operation) and name.endswith("/cuda")]
        ratios = [times.ratio(sizes, precision, "Library") for sizes, precision, _ in cases]
        table.append([title, str(len(ratios)), spread_text(ratios), str(sum(ratio < 1 for ratio in ratios))])
    return table


def bandwidth() -> list[Cells]:
    times = run("standard")
    cache_bytes = json.loads(times.path.read_text())["context"]["gpu"]["l2_bytes"]
    copy = times.figure("copy/n:33554432/direction:d2d", "fp32", "cuda", "gbytes_per_s")

    def rates(operation: str, backend: str) -> list[float]:
        rows = (row for name, row in times.rows.items() if re.fullmatch(f"{operation}/.*/{backend}", name))
        large = (row for row in rows if float(row["gbytes_per_s"]) * float(row["time_ns"]) > cache_bytes)
        return [float(row["gbytes_per_s"]) for row in large]

    def span(values: list[float], form: str) -> str:
        return f"{min(values):{form}} to {max(values):{form}}"

    table = [["On data larger than the L2", "Own GB/s", f"Share of a copy's {copy:,.0f} GB/s", "cuDNN GB/s"]]
    for operation in ("add", "activation", "pool", "batchnorm"):
        own, library = rates(operation, "cuda"), rates(operation, "cudnn")
        shares = [rate / copy for rate in own]
        table.append([f"`{operation}`", span(own, ",.0f"), span(shares, ".0%"), span(library, ",.0f")])
    return table


def faster_memory() -> list[Cells]:
    limits = {
        "add/n:268435456": "Memory",
        "gemm/m:1/n:4096/k:4096": "Memory, since its matrix is larger than the L2 cache",
        "gemm/m:8192/n:8192/k:8192": "Arithmetic",
    }
    table = [["Problem", "Limited by", "H200's speed"]]
    for sizes, limit in limits.items():
        old, new = (run("standard", card).library(sizes, "fp32", "cuBLAS") for card in ("h100", "h200"))
        table.append([f"`{sizes}`", limit, ratio_text(old / new)])
    return table


TABLES: dict[str, Callable[[], list[Cells]]] = {
    "summary": summary,
    "wide": wide,
    "gemm": lambda: gemm("standard", "gemm/.*", "fp32 tf32 bf16"),
    "gemm-fp8": lambda: gemm("models", "gemm/.*", "fp8"),
    "gemm-batched": lambda: gemm("models", "gemm/.*batch.*", "bf16"),
    "gemm-fp32e": emulated_gemm,
    "conv": conv,
    "attention": attention,
    "lstm": lambda: lstm("lstm", "fp32 fp16", {"Floor": lstm_floor}),
    "lstm-fp32e": lambda: lstm("models", "fp32e", {}),
    "bandwidth": bandwidth,
    "faster-memory": faster_memory,
}


def markdown(name: str) -> str:
    header, *rows = TABLES[name]()
    lines = [f"| {' | '.join(cells)} |\n" for cells in [header, *rows]]
    return f"<!-- table: {name} -->\n{lines[0]}{'|---' * len(header)}|\n{''.join(lines[1:])}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("pages", nargs="*", type=Path, default=PAGES)
    options = parser.parse_args()
    for page in options.pages:
        text = page.read_text()
        current = re.sub(r"<!-- table: (\S+) -->\n(?:\|.*\n)*", lambda marked: markdown(marked[1]), text)
        if not options.check:
            page.write_text(current)
        elif current != text:
            sys.exit(f"{page} has a stale table; run scripts/publish docs")


if __name__ == "__main__":
    main()
