"""The commands claims and crossover."""

import statistics
import unittest
from collections import defaultdict

from harness import BRIEF, FakeTest, strict_json


def rounded(number):
    return number and round(number, 3)


def figure(one_round, key):
    """The tenth percentile of its samples."""
    times = [sample[key] for sample in one_round["samples"]]
    return rounded(statistics.quantiles(times, n=10, method="inclusive")[0])


class Studies(FakeTest):
    def claims(self, code=0):
        result = self.json("claims", *BRIEF, "--rounds=2", code=code)
        return {claim["id"]: claim for claim in result["claims"]}

    def test_only_what_was_measured_gets_a_verdict(self):
        claims = self.claims()
        self.assertEqual(list(claims), ["lstm-epoch", "add-smoke-test", "cudnn-primitives", "cudnn-needed"])
        self.assertEqual(
            [claim["verdict"] for claim in claims.values()],
            ["not measured", "reproduced", "not measured", "not measured"],
        )
        epoch = claims["lstm-epoch"]
        self.assertEqual((epoch["claimed"], epoch["measured"], epoch["parameters"]), (17.5, None, 7404289))
        self.assertGreater(claims["add-smoke-test"]["measured"], 0)

    def test_a_wrong_sum_is_not_reproduced(self):
        self.script("cuda:1000000=wrong")
        self.assertEqual(self.claims(code=3)["add-smoke-test"]["verdict"], "not reproduced")

    def test_without_a_gpu_the_cpu_half_is_still_shown(self):
        self.script("cuda:gpu=none")
        printed = self.bench("claims", *BRIEF, "--filter=add", "--out=claims.json").stdout
        self.assertIn("add-smoke-test: not measured", printed)
        self.assertRegex(printed, r"resident +[\d.]+ [um]s \([\d.,-]+\) +- +-")
        stored = strict_json((self.folder / "claims.json").read_text())
        self.assertEqual(stored["claims"][0]["reason"], "the fake GPU is away")

    def test_crossover_brackets_the_size_from_which_the_gpu_stays_ahead(self):
        result = self.json("crossover", *BRIEF, "--filter=add", "--rounds=1")
        self.assertEqual([row["data"] for row in result["crossover"]], ["resident", "with copies"])
        # Which side wins a size is up to the host's clock, so the expected answer comes from the stored rounds.
        rounds = defaultdict(list)
        for case in result["measurements"]:
            _, size, *_, backend = case["name"].split("/")
            rounds[int(size[2:]), "cpu" if backend == "eigen" else "gpu"] += case.get("rounds", [])
        sizes = sorted(size for (size, side), found in rounds.items() if side == "gpu" and found)
        self.assertGreater(len(sizes), 5)
        for row, gpu_time in zip(result["crossover"], ["call_time", "copy_time"], strict=True):
            cpu = {size: min(figure(each, "call_time") for each in rounds[size, "cpu"]) for size in sizes}
            gpu = {size: min(figure(each, gpu_time) for each in rounds[size, "gpu"]) for size in sizes}
            last = max((size for size in sizes if cpu[size] <= gpu[size]), default=None)
            first = min((size for size in sizes if size > (last or 0)), default=None)
            self.assertEqual(
                [rounded(row.get(key)) for key in ["cpu_ahead", "cpu_ahead_cpu_ns", "cpu_ahead_gpu_ns"]],
                [last, cpu.get(last), gpu.get(last)],
            )
            self.assertEqual(
                [rounded(row.get(key)) for key in ["gpu_ahead", "gpu_ahead_cpu_ns", "gpu_ahead_gpu_ns"]],
                [first, cpu.get(first), gpu.get(first)],
            )


unittest.main()
