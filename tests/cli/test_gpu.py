"""Every GPU implementation against the references. Skipped only where the driver shows no GPU."""

import shutil
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import BARE, BRIEF, ROOT, BenchTest, exit_unless_gpu, rounds_of, unmeasured

BEST_OWN = ["--backend=cuda", "--filter=/cuda$"]
BOTH_FP32 = ["fp32", "fp32e"]
OPERATIONS = {"add", "gemm", "conv", "lstm_step", "lstm_seq", "lstm_train", "pool", "batchnorm", "activation", "copy"}
OPERATIONS |= {"layernorm", "softmax", "attention"}
OF_LIBRARIES = {"gru_seq", "gru_train"}
EXAMPLE = ROOT / "examples/plugin/my_gemm.cu"
THROW_IN_CAPTURE = """cudaStreamCaptureStatus capture{};
gpu::check(cudaStreamIsCapturing(stream, &capture), "cudaStreamIsCapturing");
if (capture == cudaStreamCaptureStatusActive) throw std::bad_alloc();"""
PORTABLE = {"cuda", "cuda-step", "cuda-grid", "cuda-naive", "cuda-tiled", "cuda-registers"}


class Gpu(BenchTest):
    def verified(self, *arguments):
        cases = self.json("verify", "--require-gpu", *arguments)["cases"]
        return [case["name"] for case in cases if case["status"] == "verified"]

    def test_libraries_on_the_edge_shapes(self):
        names = self.verified("--backend=cublas,cudnn")
        served = {(name.split("/")[0], name.split("/")[-1]) for name in names}
        self.assertLessEqual({(operation, "cublas") for operation in ["add", "gemm", "lstm_step", "lstm_seq"]}, served)
        self.assertLessEqual(
            {(operation, "cudnn") for operation in (OPERATIONS | OF_LIBRARIES) - {"gemm", "copy"}}, served
        )
        for kind in [
            "batch:3/",
            "pass:data",
            "pass:filter",
            "pass:backward",
            "directions:2",
            "mode:rms",
            "gelu",
            "silu",
        ]:
            self.assertTrue(any(kind in name for name in names), kind)

    def test_replays_of_attentions_gradient_over_ragged_keys(self):
        problem = "attention/batch:3/heads:8/kv_heads:2/queries:2,67/keys:1031/dim:128/pass:backward/fp16"
        result = self.json(f"--problem={problem}", "--backend=cudnn", *BARE, "--rounds=1")
        self.assertEqual(
            [row["timing"] for row in result["benchmarks"] if row["run_type"] == "iteration"], ["graph"] * 2
        )

    def test_every_variant_of_the_own_kernels_on_the_edge_shapes(self):
        names = self.verified("--backend=cuda", "--variants")
        self.assertLessEqual(OPERATIONS, {name.split("/")[0] for name in names})
        self.assertLessEqual(PORTABLE, {name.split("/")[-1] for name in names})

    def test_the_paths_of_cards_without_clusters(self):
        self.environment["BENCH_NO_CLUSTERS"] = "1"
        names = self.verified("--backend=cuda", "--variants", "--suite=edge", "--filter=gemm|conv|lstm")
        self.assertEqual({name.split("/")[-1] for name in names} - {"cuda-mma"}, PORTABLE)

    def test_own_kernels_on_random_shapes(self):
        self.assertGreater(len(self.verified("--backend=cuda", "--random=3")), 30)

    def test_a_convolution_of_more_groups_than_a_grid_holds(self):
        problems = [
            "conv/n:1/c:131078/h:2/w:3/k:196617/r:1/s:2/stride:1/pad:0/groups:65539/layout:nchw/fp32",
            "conv/n:2/c:524312/h:2/w:1/k:262156/r:2/s:1/stride:1/pad:1x0/groups:65539/fp16",
        ]
        names = self.verified("--backend=cuda", "--variants", *(f"--problem={problem}" for problem in problems))
        self.assertEqual(sorted(names), [f"{problem}/cuda" for problem in problems])

    def test_a_convolution_whose_copies_are_made_in_parts(self):
        sizes = "conv/n:67/c:16/h:128/w:127/k:16/r:3/s:3/stride:1/pad:1"
        problems = [f"{sizes}/fp32", f"{sizes}/layout:nchw/fp32"]
        problems.insert(0, "conv/n:67/c:1/h:384/w:383/k:2/r:3/s:3/stride:1/pad:1/fp32")
        names = self.verified("--backend=cuda", "--variants", *(f"--problem={problem}" for problem in problems))
        self.assertEqual(sorted(names), [f"{problem}/cuda" for problem in problems])

    def test_an_image_that_is_taken_in_bands(self):
        self.verify_every_variant(
            4,
            "conv/n:1/c:3/h:2001/w:1903/k:7/r:7/s:7/stride:1/pad:3/layout:nchw/fp32",
            "conv/n:2/c:18/h:1001/w:1023/k:16/r:3/s:3/stride:1/pad:1/layout:nchw/fp32",
            "conv/n:1/c:50/h:1351/w:1001/k:8/r:5/s:2/stride:2x1/pad:7x0/dilation:2/groups:2/layout:nchw/fp16",
            "conv/n:2/c:1/h:6001/w:5803/k:2/r:3/s:3/stride:2/pad:2/bf16",
        )

    def test_products_whose_copies_are_made_in_parts(self):
        self.verify_every_variant(
            9,
            "gemm/m:5/n:50257/k:2100/bf16",
            "gemm/m:131/n:50257/k:2101/trans:nt/fp16",
            "gemm/m:50257/n:24/k:2101/trans:nt/bf16",
            "gemm/m:50257/n:19/k:2100/trans:tn/fp16",
            "gemm/m:211/n:251/k:300001/trans:tt/bf16",
            "gemm/m:25131/n:36/k:2100/trans:tn/tf32",
            "gemm/m:17/n:50264/k:4200/fp8",
            "gemm/m:9/n:1001/k:1001/batch:107/fp16",
            "gemm/m:9/n:50257/k:2100/batch:2/bf16",
        )

    def test_shapes_whose_least_copies_are_too_large(self):
        self.verify_every_variant(
            9,
            "gemm/m:17/n:19/k:3400001/trans:nn,tt/bf16",
            "gemm/m:17/n:19/k:3400001/batch:2/trans:nt/fp16",
            "gemm/m:17/n:20/k:3400001/trans:tn/tf32",
            "conv/n:1/c:513/h:8/w:9/k:1470/r:7/s:7/stride:1/pad:0/layout:nchw/fp32",
            "conv/n:1/c:1021/h:8/w:9/k:1470/r:7/s:7/stride:1/pad:0/fp16",
            "conv/n:2/c:1026/h:9/w:8/k:2950/r:7/s:7/stride:2x1/pad:3/dilation:2x1/groups:2/layout:nchw/bf16",
            "conv/n:1/c:18/h:1/w:1700001/k:16/r:1/s:3/stride:1/pad:0x1/layout:nchw/fp32",
            "conv/n:1/c:2/h:3/w:2300001/k:6/r:3/s:2/stride:1/pad:0/groups:2/fp32",
        )

    def test_a_large_filter_that_leaves_less_room_for_the_images(self):
        self.verify_every_variant(1, "conv/n:3/c:2560/h:48/w:48/k:1280/r:3/s:3/stride:1/pad:1/layout:nchw/fp32")

    def test_hoppers_techniques_gather_where_their_copies_are_too_large(self):
        problem = "--problem=gemm/m:17/n:24/k:3400001/trans:nt/bf16/cuda-wgmma"
        cases = self.json("verify", "--require-gpu", "--backend=cuda", problem)["cases"]
        self.assertEqual(["gathered" in case["algorithm"] for case in cases], [True])

    def test_emulated_fp32_whose_strict_product_sums_in_the_pieces_memory(self):
        problems = ["gemm/m:384/n:512/k:65537/trans:nt/fp32e", "gemm/m:512/n:384/k:65536/fp32e"]
        for data in ["uniform", "wide"]:
            options = ["--require-gpu", "--backend=cuda", f"--data={data}", "--variants"]
            self.assertEqual(len(self.errors(*options, *(f"--problem={problem}/cuda" for problem in problems))), 2)

    def errors(self, *arguments):
        return {case["name"]: case["relative_error"] for case in self.json("verify", *arguments)["cases"]}

    def test_emulated_fp32_errs_at_most_twice_as_much_as_any_strict_product(self):
        problems = ["gemm/m:1536/n:1536/k:128,1024/trans:nn,nt,tn,tt", "gemm/m:512/n:512/k:8192"]
        for data in ["uniform", "normal", "wide"]:
            options = ["--require-gpu", f"--data={data}", "--backend=cuda,cublas", "--filter=/(cuda|cublas)$"]
            strict = self.errors(*options, *(f"--problem={problem}/fp32" for problem in problems))
            emulated = self.errors(*options, "--variants", *(f"--problem={problem}/fp32e/cuda" for problem in problems))
            self.assertEqual((len(strict), len(emulated)), (18, 9))
            for name, error in strict.items():
                own = name.rsplit("/", 2)[0] + "/fp32e/cuda"
                self.assertLessEqual(emulated[own], 2 * error, f"{name} on {data}")

    def test_an_emulated_lstm_errs_at_most_twice_as_much_as_a_strict_one(self):
        problems = [
            "lstm_seq/input:512/hidden:768/batch:32/steps:20/layers:2",
            "lstm_seq/input:256/hidden:1536/batch:64/steps:4",
            "lstm_train/input:200/hidden:768/batch:32/steps:50",
            "lstm_train/input:104/hidden:512/batch:32/steps:20/layers:2/directions:2",
        ]
        for data in ["uniform", "normal", "wide"]:
            arguments = [f"--problem={problem}/{precision}" for problem in problems for precision in BOTH_FP32]
            errors = self.errors("--require-gpu", *BEST_OWN, f"--data={data}", *arguments)
            for problem in problems:
                strict, emulated = (errors[f"{problem}/{precision}/cuda"] for precision in BOTH_FP32)
                self.assertLessEqual(emulated, 2 * strict, f"{problem} on {data}")

    def verify_every_variant(self, count, *problems):
        names = self.verified(*BEST_OWN, "--variants", *(f"--problem={problem}" for problem in problems))
        self.assertEqual(len(names), count)

    def test_products_whose_last_wave_is_split(self):
        self.verify_every_variant(
            14,
            "gemm/m:2200/n:2100/k:333,600/trans:nn,nt/fp32",
            "gemm/m:300,1900/n:2044/k:1004/fp32",
            "gemm/m:300,1900,2200/n:2040/k:1000/trans:nn,nt/bf16",
            "gemm/m:2200/n:2104/k:520/trans:tn/fp16",
            "conv/n:9/c:40/h:57/w:55/k:136/r:3/s:2/stride:1/pad:1/fp32",
        )

    def test_lstm_sequences_of_every_kernels_size(self):
        hidden = "31,90,121,150,190,222,255,301,383,433,511,650,767,1001,1150,1501,2041"
        self.verify_every_variant(153, f"lstm_seq/input:9/hidden:{hidden}/batch:1,3,37/steps:4/fp32,fp32e,fp16")

    def test_lstm_training_of_every_kernels_size(self):
        sizes = "input:9/hidden:121,255,511,767,1001,1150/batch:3,21/steps:3/directions:1,2"
        self.verify_every_variant(48, f"lstm_train/{sizes}/fp32,fp16")

    def test_lstm_steps_of_every_tiles_size(self):
        self.verify_every_variant(84, "lstm_step/input:7,130/hidden:37,600/batch:1,2,5,9,17,33,130/fp32,fp32e,fp16")

    def test_both_directions_of_large_batches_and_long_sequences(self):
        self.verify_every_variant(
            21,
            "lstm_seq/input:9/hidden:523/batch:99/steps:3/directions:2/fp32,fp32e,fp16",
            "lstm_step/input:301/hidden:523/batch:99/fp32,fp16,bf16",
            "lstm_train/input:9/hidden:523/batch:99/steps:2/fp32,fp32e,bf16",
            "lstm_seq/input:9/hidden:121,301,511,767,1001/batch:70/steps:3/directions:2/fp32e,bf16",
            "lstm_seq/input:8/hidden:520/batch:5/steps:700/directions:2/fp16",
            "lstm_train/input:8/hidden:130/batch:40/steps:150/directions:2/fp32",
        )

    def test_sequences_that_are_taken_in_segments(self):
        problem = "--problem=lstm_seq/input:500/hidden:33/batch:301/steps:275/layers:2/fp32,fp16"
        self.assertGreaterEqual(len(self.verified(problem, "--backend=cuda", "--repeat=2")), 6)

    def test_persistent_kernels_repeat(self):
        problem = "--problem=lstm_seq/input:32/hidden:256,700/batch:19/steps:12/fp32"
        self.assertGreaterEqual(len(self.verified(problem, "--backend=cuda", "--repeat=1000")), 6)

    def test_the_doctor_proves_the_stack_and_finds_hidden_devices(self):
        report = self.json("doctor")
        self.assertEqual([proof["status"] for proof in report["facts"]["proofs"]], ["verified"] * 4)
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.assertEqual(self.json("doctor", code=1)["findings"][0]["id"], "devices-hidden")

    def sustained_product(self, *arguments):
        return self.json("--problem=gemm/m:2048/n:2048/k:2048/fp32/cublas", "--rounds=1", *arguments)

    def test_roofs(self):
        roofs = self.sustained_product()["context"]["roofs"]["gpu"]
        self.assertGreater(min(roofs["gbytes_per_s"], roofs["gflops"]["fp32"], roofs["launch_time"]), 0)

    @unittest.skipUnless(shutil.which("nvidia-smi"), "needs NVML")
    def test_energy(self):
        result = self.sustained_product("--sustain=2", "--no-roofs")
        self.assertTrue(10 < result["benchmarks"][0]["watts"] < 1.2 * result["context"]["gpu"]["power_limit_watts"])

    def plugin(self, name, old="", new=""):
        self.environment["XDG_CACHE_HOME"] = str(self.folder)
        self.assertIn(old, EXAMPLE.read_text())
        (self.folder / f"{name}.cu").write_text(EXAMPLE.read_text().replace(old, new, 1))
        return f"--plugin={name}.cu"

    def test_the_cuda_example_and_its_broken_copies(self):
        example = self.plugin("right")
        faults = {
            "wrong": ("first < k", "first < k - kTile", "relative error"),
            "crashing": ("c[row * n + column] =", "c[row * n + column + (1LL << 40)] =", "illegal"),
            "hanging": ("float sum = 0;", "float sum = 0; while (clock64() > 0) {}", "timed out"),
            "elsewhere": ("0, stream>>>", "0, nullptr>>>", "queued nothing on bench's stream"),
            "greedy": (
                "gpu::check(cudaGetLastError()",
                f"{THROW_IN_CAPTURE} gpu::check(cudaGetLastError()",
                "host memory",
            ),
        }
        plugins = [self.plugin(name, old, new) for name, (old, new, _) in faults.items()]
        with ThreadPoolExecutor() as compilers:
            list(compilers.map(lambda plugin: self.bench("list", plugin), [example, *plugins]))
        self.assertGreater(len(self.verified(example, "--backend=right", "--variants")), 10)
        problem = "gemm/m:96/n:96/k:96/fp32"
        backends = "--backend=cublas,right," + ",".join(faults)
        result = self.json(example, *plugins, backends, f"--problem={problem}", *BARE, "--timeout=5", code=3)
        for name, (_, _, reason) in faults.items():
            self.assertIn(reason, unmeasured(result)[f"{problem}/{name}"]["reason"])
        for name in ["right", "cublas"]:
            self.assertEqual([row["host_delayed"] for row in rounds_of(result, f"{problem}/{name}")], [False] * 3)

    def test_a_graph_that_cannot_be_queued_ahead_says_so(self):
        self.environment["CUDA_LAUNCH_BLOCKING"] = "1"
        result = self.json("--problem=add/n:1000/fp32/cuda", *BARE, "--rounds=1")
        self.assertTrue(result["benchmarks"][0]["host_delayed"])

    def test_timing_cold_and_with_pageable_memory(self):
        problem = "--problem=lstm_step/input:512/hidden:512/batch:1/fp32"
        result = self.json(
            problem, *BRIEF, "--rounds=1", "--cache=cold", "--host-memory=pageable", "--backend=cuda,cublas"
        )
        self.assertEqual(
            [row["timing"] for row in result["benchmarks"] if row["run_type"] == "iteration"], ["graph"] * 2
        )

    def test_cold_copies_that_share_a_compiled_kernel_each_write_their_own_tensors(self):
        problems = [
            "add/n:65536/bf16",
            "layernorm/rows:16/width:4096/bf16",
            "attention/batch:1/heads:8/kv_heads:2/queries:256/keys:256/dim:64/pass:backward/bf16",
            "lstm_seq/input:128/hidden:128/batch:1/steps:20/fp32",
        ]
        options = ["--rounds=1", "--cache=cold", "--backend=cudnn", "--timeout=20"]
        result = self.json(*(f"--problem={problem}" for problem in problems), *BARE, *options)
        self.assertEqual([len(rounds_of(result, f"{problem}/cudnn")) for problem in problems], [1] * len(problems))


exit_unless_gpu()
unittest.main()
