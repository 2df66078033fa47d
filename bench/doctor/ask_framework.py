"""Asks one framework whether it sees a GPU and computes on it. Built into `bench doctor --python`.

Runs under any Python from 3.8 on, and prints what it knows after each step, so that a crash costs only the rest.
"""

from __future__ import annotations

import importlib
import importlib.metadata
import importlib.util
import json
import os
import sys
from typing import Any

facts: dict[str, Any] = {}


def tell(**news: Any) -> None:
    facts.update(news)
    print("\nbench-facts", json.dumps(facts), flush=True)


def installed(*packages: str) -> dict[str, str]:
    versions = {}
    for package in packages:
        try:
            versions[package] = importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            continue
    return versions


def ask_torch() -> None:
    torch = importlib.import_module("torch")
    tell(version=str(torch.__version__), cuda=torch.version.cuda or "")
    tell(sees_gpu=bool(torch.cuda.is_available()))
    if facts["sees_gpu"]:
        ones = torch.ones(1, 1, 8, 8, device="cuda")
        tell(computes=torch.nn.functional.conv2d(ones @ ones, ones).item() == 512)


def ask_jax() -> None:
    plugins = installed("jax-cuda12-plugin", "jax-cuda13-plugin")
    companions = {**installed("jaxlib"), **plugins}
    # Before the plugins, a CUDA build said so in jaxlib's own version.
    sources = [*plugins, companions.get("jaxlib", "")]
    tell(companions=companions, cuda=next((name.split("cuda")[1][:2] for name in sources if "cuda" in name), ""))
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    jax = importlib.import_module("jax")
    tell(version=jax.__version__)
    tell(sees_gpu=jax.default_backend() in ("gpu", "cuda"))
    if facts["sees_gpu"]:
        ones = importlib.import_module("jax.numpy").ones((8, 8))
        tell(computes=float((ones @ ones).sum()) == 512)


def ask_tensorflow() -> None:
    os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"
    tf = importlib.import_module("tensorflow")
    tell(version=tf.__version__, cuda=str(tf.sysconfig.get_build_info().get("cuda_version", "")))
    tell(sees_gpu=bool(tf.config.list_physical_devices("GPU")))
    if facts["sees_gpu"]:
        tf.config.set_soft_device_placement(False)
        with tf.device("/GPU:0"):
            ones = tf.ones((1, 8, 8, 1))
            tell(computes=float(tf.reduce_sum(tf.nn.conv2d(8 * ones, tf.ones((8, 8, 1, 1)), 1, "VALID"))) == 512)


def main(module: str) -> None:
    sys.path[:] = [folder for folder in sys.path if folder]  # Nothing is imported from the current folder.
    tell()
    if importlib.util.find_spec(module) is None:
        return
    tell(name=module, version=installed(module).get(module, ""))
    try:
        {"torch": ask_torch, "jax": ask_jax, "tensorflow": ask_tensorflow}[module]()
    except Exception as error:  # Whatever a broken installation raises is the answer.
        tell(trouble=f"{type(error).__name__}: {error}"[:400])


if __name__ == "__main__":
    main(sys.argv[1])
