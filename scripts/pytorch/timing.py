"""Checking and timing one problem, with the three times that bench takes."""

import os
import platform
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch

from .computation import Computation, Maker, Tensor
from .names import Problem
from .operations import OPERATIONS
from .result_file import Row

TYPES = {"fp64": torch.float64, "fp16": torch.float16, "bf16": torch.bfloat16, "fp8": torch.float8_e4m3fn}
TOLERANCES = {"fp64": 1e-12, "fp32": 5e-5, "fp32e": 5e-5, "tf32": 2e-3, "fp16": 4e-3, "bf16": 3e-2, "fp8": 1e-2}
CPU_SECONDS, GPU_SECONDS, SAMPLES = 0.1, 0.014, 5
LONGEST_CPU_CALL = 5


def describe_machine(threads: int) -> Row:
    if threads:
        torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    isa = torch.backends.cpu.get_cpu_capability()
    cpu = {"model": model[1] if model else platform.machine(), "threads": torch.get_num_threads(), "isa": isa}
    machine: Row = {"num_cpus": os.cpu_count(), "cpu": cpu, "gpu": None, "libraries": {"torch": str(torch.__version__)}}
    if torch.cuda.is_available():
        gpu = torch.cuda.get_device_properties(0)
        machine["gpu"] = {"name": gpu.name, "memory_bytes": gpu.total_memory, "driver": "unknown"}
        machine["libraries"]["torch-cudnn"] = str(torch.backends.cudnn.version())
    return machine


def seconds_of(call: Callable[[], object], count: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def median_call(call: Callable[[], object], budget: float) -> tuple[float, int]:
    """Nanoseconds a call, and the number of calls."""
    once = seconds_of(call)
    count = max(1, round(budget / SAMPLES / once))
    samples = SAMPLES if once < budget else 2
    return median(seconds_of(call, count) for _ in range(samples)) * 1e9, count * samples


def device_time(computation: Computation, call_time: float) -> Row:
    launches = min(100, max(1, round(2e6 / call_time)))

    def queue() -> None:
        for _ in range(launches):
            computation.call()

    replay = queue
    if computation.capturable:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            queue()
        replay = graph.replay
    events = [torch.cuda.Event(enable_timing=True) for _ in range(SAMPLES + 1)]
    for event in events:
        replay()
        event.record()
    torch.cuda.synchronize()
    milliseconds = median(events[i].elapsed_time(events[i + 1]) for i in range(SAMPLES))
    return {"real_time": milliseconds * 1e6 / launches, "timing": "graph" if computation.capturable else "stream"}


def gpu_times(computation: Computation, result: Tensor) -> Row:
    sources = [tensor.cpu().pin_memory() for tensor in computation.inputs]
    target = torch.empty_like(result, device="cpu").pin_memory()

    def call() -> None:
        computation.call()
        torch.cuda.synchronize()

    def call_with_copies() -> None:
        for tensor, source in zip(computation.inputs, sources, strict=True):
            tensor.copy_(source, non_blocking=True)
        target.copy_(computation.call(), non_blocking=True)
        torch.cuda.synchronize()

    call_time, calls = median_call(call, GPU_SECONDS)
    copy_time = median_call(call_with_copies, GPU_SECONDS)[0] if sources else call_time
    return {"iterations": calls, "call_time": call_time, "copy_time": copy_time} | device_time(computation, call_time)


def checked_result(computation: Computation) -> Tensor:
    result = (computation.checked or computation.call)()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return result


def measure_on(device: str, problem: Problem, expected: Callable[[], Tensor]) -> Row:
    if device == "cuda" and not torch.cuda.is_available():
        return {"status": "skipped", "reason": "PyTorch sees no GPU"}
    stored = TYPES.get(problem.precision, torch.float32)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = problem.precision == "tf32"
    computation = OPERATIONS[problem.operation](problem, Maker(device, stored, stored))
    start = time.perf_counter()
    actual = checked_result(computation)
    if device == "cpu" and time.perf_counter() - start > LONGEST_CPU_CALL:
        return {"status": "skipped", "reason": "one CPU call would take over 5 s"}
    reference = expected()
    error = float((actual.to(reference.device).double() - reference).norm() / reference.norm().clamp_min(1e-300))
    if not error <= TOLERANCES[problem.precision]:
        return {"status": "wrong", "reason": f"the relative error is {error:.2g}"}

    result = computation.call()
    moved = sum(tensor.nbytes for tensor in [*computation.inputs, *computation.weights, result])
    row = {"status": "measured", "flops": computation.flops, "bytes": moved, "relative_error": error, "algorithm": ""}
    if device == "cuda":
        return row | gpu_times(computation, result)
    nanoseconds, calls = median_call(computation.call, CPU_SECONDS)
    return row | {"iterations": calls, "real_time": nanoseconds, "call_time": nanoseconds, "timing": "wall"}


def measure(problem: Problem, backends: list[str]) -> list[Row]:
    """One outcome for each backend that takes the problem. As in bench, the CPU takes fp64, fp32 and bf16."""
    references: list[Tensor] = []

    def expected() -> Tensor:
        if not references:
            maker = Maker(
                "cuda" if torch.cuda.is_available() else "cpu",
                TYPES.get(problem.precision, torch.float32),
                torch.float64,
            )
            references.append(checked_result(OPERATIONS[problem.operation](problem, maker)))
        return references[0]

    rows = []
    for backend in backends:
        device = backend.removeprefix("torch-")
        if device == "cpu" and (problem.precision not in ("fp32", "fp64", "bf16") or problem.operation == "copy"):
            continue
        try:
            outcome = measure_on(device, problem, expected)
        except (RuntimeError, ValueError) as error:
            is_too_large = isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error)
            is_skip = is_too_large or isinstance(error, NotImplementedError)
            outcome = {"status": "skipped" if is_skip else "failed", "reason": str(error).partition("\n")[0]}
        rows.append({"name": f"{problem.name}/{backend}", "backend": backend} | outcome)
    return rows
