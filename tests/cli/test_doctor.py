"""The doctor's fact gathering, on mock drivers and on broken trees in a temporary folder."""

import os
import shutil
import sys
import unittest
from pathlib import Path

from harness import BRIEF, SKIPPED, BenchTest, add, strict_json

MOCK = Path(os.environ["BENCH_MOCK_DRIVER"])
if any(Path("/dev").glob("nvidia[0-9]*")):
    print("These faults are planted on a machine without a GPU; test_gpu has the doctor on one with.")
    sys.exit(SKIPPED)


class Doctor(BenchTest):
    def setUp(self):
        super().setUp()
        self.lib = self.folder / "private-home" / "lib"
        self.lib.mkdir(parents=True)
        self.environment |= {"LD_LIBRARY_PATH": str(self.lib), "HOME": str(self.lib.parent), "SECRET": "hunter2"}
        for name in ["CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES", "SLURM_JOB_ID"]:
            self.environment.pop(name, None)

    def findings(self, *options, code=0):
        printed = self.bench("doctor", "--format=json", *options, code=code).stdout
        self.assertNotRegex(printed, "private-home|hunter2")
        self.report = strict_json(printed)
        return {finding["id"]: finding for finding in self.report["findings"]}

    def mock_driver(self, **script):
        for name in [b"libcuda.so.1", b"libnvidia-ml.so.1"]:
            self.library(name.decode(), name)
        self.environment |= {name: str(value) for name, value in script.items()}

    def library(self, name, soname):
        (self.lib / name).write_bytes(MOCK.read_bytes().replace(b"libcusolver.so.10", soname.ljust(17, b"\0")))

    def real_cudnn(self):
        self.findings()
        if not self.report["facts"]["build"]["cudnn"]:
            self.skipTest("needs a build with cuDNN")
        path = self.report["facts"]["libraries"][1]["path"]
        self.assertTrue(path, "the doctor did not find the cuDNN that bench was built with")
        return Path(path.replace("$USER", os.environ.get("USER", "")))

    def test_no_gpu_is_no_fault_and_gives_bench_its_reason(self):
        no_gpu = self.findings()["no-gpu"]
        self.assertEqual((no_gpu["severity"], self.report["gpu_usable"]), ("info", False))
        self.findings("--require-gpu", code=4)
        self.assertIn(no_gpu["message"], self.bench(*add(1), *BRIEF, "--rounds=1", "--no-roofs").stderr)

    def test_driver_faults(self):
        self.mock_driver()
        for script, fault in [
            ({"MOCK_INIT": "34"}, "stub-driver"),
            ({"MOCK_INIT": "100", "CUDA_VISIBLE_DEVICES": "-1"}, "devices-hidden"),
            ({"MOCK_INIT": "803", "MOCK_NVML": "18"}, "driver-mismatch"),
            ({"MOCK_INIT": "999"}, "uvm-missing"),
            ({"MOCK_INIT": "35", "MOCK_CUDA": "11080"}, "driver-too-old"),
            ({"MOCK_CAPABILITY": "35", "MOCK_CUDA": "11040"}, "gpu-too-old"),
            ({"MOCK_INIT": "-1"}, "probe-failed"),
            ({"MOCK_INIT": "-2"}, "probe-failed"),
        ]:
            with self.subTest(script):
                before = dict(self.environment)
                self.environment |= script
                found = self.findings("--timeout=2", code=1)
                self.environment = before
                self.assertEqual(next(iter(found)), fault)

    def test_an_old_card_is_still_listed(self):
        self.mock_driver(MOCK_CAPABILITY=35, MOCK_CUDA=11040)
        self.assertRegex(self.bench("doctor", code=1).stdout, r"GPU +Mock GPU, compute capability 3.5\nDriver +580.1.2")
        self.assertIn("[gpu-too-old]", self.bench(*add(1), "--require-gpu", code=4).stderr)

    def test_other_users_names_are_left_out(self):
        self.environment["CUDA_HOME"] = "/home/alice/cuda:/net/users/bob:/Users/carol"
        self.findings()
        self.assertEqual(
            self.report["facts"]["system"]["variables"]["CUDA_HOME"],
            "/home/someone/cuda:/net/users/someone:/Users/someone",
        )

    def test_nvml_lists_the_card_that_cuda_cannot_start(self):
        self.mock_driver(MOCK_INIT=999)
        self.findings(code=1)
        nvml = self.report["facts"]["nvml"]
        self.assertEqual(
            (nvml["status"], nvml["version"], nvml["cards"]), (0, "580.1.2", [{"name": "Mock GPU", "capability": 90}])
        )

    def test_broken_files(self):
        (self.lib / "libcudnn.so.8").symlink_to("libcudnn.so.8.4.1")
        self.library("libcusolver.so.11", b"libcusolver.so.10")
        for major in [12, 13]:
            (self.lib / f"libcublas.so.{major}").write_bytes(MOCK.read_bytes()[:3000])
        before = sorted(self.folder.rglob("*"))
        found = self.findings()
        self.assertIn("$HOME/lib/libcudnn.so.8 points to libcudnn.so.8.4.1", found["dangling-link"]["message"])
        self.assertIn("is really libcusolver.so.10", found["soname-mismatch"]["message"])
        self.assertRegex(str(self.report["findings"]), r"cuBLAS .* does not load: .*libcublas.so.1\d is cut short")
        self.assertEqual(sorted(self.folder.rglob("*")), before)

    def test_an_empty_driver_library(self):
        (self.lib / "libcuda.so.1").touch()
        self.assertIn("$HOME/lib/libcuda.so.1 is empty", self.findings()["empty-driver"]["message"])

    def test_cublas_of_two_versions(self):
        for name in ["libcublas.so.12", "libcublasLt.so.12", "libcublas.so.13", "libcublasLt.so.13"]:
            self.library(name, name.encode())
        self.assertNotIn("cublas-mixed", self.findings())
        self.environment["MOCK_LT"] = "2"
        self.assertIn("13.1.1 and 13.2.2", self.findings()["cublas-mixed"]["message"])

    def test_cudnn_needs_the_parts_that_its_version_has(self):
        self.library("libcudnn.so.9", b"libcudnn.so.9")
        for version, is_needed in [(92000, False), (92100, True)]:
            self.environment["MOCK_CUDNN"] = str(version)
            self.findings()
            self.assertEqual("libcudnn_engines_tensor_ir is missing" in str(self.report["findings"]), is_needed)

    def test_a_card_newer_than_cudnn_is_named(self):
        self.mock_driver(MOCK_CAPABILITY=121)
        self.library("libcudnn.so.9", b"libcudnn.so.9")
        for newest, is_named in [(1200, True), (1210, False)]:
            self.environment["MOCK_CUDNN_NEWEST_CARD"] = str(newest)
            self.findings(code=1)
            self.assertEqual("and Mock GPU has 12.1. So it compiles" in str(self.report["findings"]), is_named)

    def test_a_missing_module_is_blamed_and_nothing_else(self):
        self.environment["BENCH_MODULE_DIR"] = str(self.lib)
        self.assertIn("eigen.so is missing", self.findings(code=1)["module-missing"]["message"])
        self.assertRegex(self.bench(*add(1), code=4).stderr, r"eigen is unavailable: .*eigen.so is missing")

    def test_cudnn_of_two_folders_or_with_a_part_cut_short(self):
        real = self.real_cudnn()
        shutil.copy(real, self.lib / "libcudnn.so.9")
        for part in real.parent.glob("libcudnn_*.so.9*"):
            (self.lib / part.name).symlink_to(part)
        self.assertIn("$HOME/lib/libcudnn.so.9 comes with", self.findings()["cudnn-mixed"]["message"])
        for part in list(self.lib.glob("libcudnn_graph*")):
            part.unlink()
            part.write_bytes(MOCK.read_bytes()[:3000])
        self.assertIn("is cut short", self.findings()["cudnn-incomplete"]["message"])

    def test_frameworks_are_asked_in_their_own_interpreter(self):
        (self.lib / "torch.py").write_text(
            "from types import SimpleNamespace as Box\n"
            "__version__, version, cuda = '2.0+cpu', Box(cuda=None), Box(is_available=lambda: False)\n"
        )
        (self.lib / "jax.py").write_text("import os\nos.abort()\n")
        for name, version in [("jax", "0.4.25"), ("jaxlib", "0.4.23")]:
            (self.lib / f"{name}-{version}.dist-info").mkdir()
            (self.lib / f"{name}-{version}.dist-info" / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
        self.environment["PYTHONPATH"] = str(self.lib)
        found = self.findings(f"--python={sys.executable}")
        self.assertIn("jax 0.4.25 comes with jaxlib 0.4.23", found["framework-mismatch"]["message"])
        self.assertIn("torch 2.0+cpu sees no GPU: this package is built for the CPU alone", str(self.report))
        self.assertIn("no Python", self.bench("doctor", "--python=./none", code=2).stderr)


unittest.main()
