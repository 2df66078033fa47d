"""baseline, check, compare and history, on the fake GPU, whose times are scripted."""

import json
import shlex
import subprocess
import unittest
from xml.etree import ElementTree

from harness import BARE, BENCH, BRIEF, FIXTURES, FakeTest, add, rounds_of, strict_json

ONE, TWO = "add/n:1/fp32/cuda", "add/n:2/fp32/cuda"


class Gate(FakeTest):
    def save(self, *arguments, code=0):
        return self.bench("baseline", "save", *BARE, "--backend=cuda", "--rounds=3", *arguments, code=code)

    def stored(self):
        (path,) = (self.folder / "baselines").glob("*.json")
        return path

    def verdicts(self, *arguments, code=0):
        return {case["name"]: case["verdict"] for case in self.json(*arguments, code=code)["cases"]}

    def test_a_slowdown_is_measured_again_named_and_reproduced(self):
        self.bench("baseline", "save", *add(1, 2), *BARE, "--backend=cuda", "--seed=5")
        self.assertEqual(len(rounds_of(strict_json(self.stored().read_text()), ONE)), 9)
        self.stored().rename(self.folder / "baselines" / "any name.json")
        self.assertEqual(self.verdicts("check"), {ONE: "same", TWO: "same"})

        self.script("cuda:2=x1.1,cuda:version=2.0,cuda:gpu=shared")
        printed = self.bench("check", "--out=tonight.json", "--junit=junit.xml", code=1).stdout
        first_line = "Regression: 1 slower, 1 same; 0 not judged, 0 could not have shown the threshold."
        self.assertRegex(printed, rf"^{first_line}\n\nSLOWER {TWO}\n +1.10x \(1.0\d to 1.1\d\)")
        self.assertIn("cuda 1.2.3 -> 2.0", printed)
        self.assertIn("another process was on the GPU", printed)
        tonight = strict_json((self.folder / "tonight.json").read_text())
        self.assertEqual([len(rounds_of(tonight, name)) for name in [ONE, TWO]], [3, 9])
        self.assertEqual(tonight["context"]["settings"]["seed"], 5)
        junit = ElementTree.parse(self.folder / "junit.xml")
        self.assertEqual([case.get("name") for case in junit.findall(".//testcase[failure]")], [TWO])
        command = next(line for line in printed.splitlines() if line.startswith("    bench "))
        self.assertEqual(self.verdicts(*shlex.split(command)[1:], code=1), {TWO: "slower"})

    def test_another_card_is_named_until_the_nights_have_taught_it(self):
        self.script("cuda:card=x")
        self.save(*add(1))
        self.script("cuda:card=y,cuda:1=x1.07")
        printed = " ".join(self.bench("check", "--out=1.json", code=1).stdout.split())
        self.assertIn("another card of this model (x -> y), which can explain this much", printed)
        self.script("cuda:card=x")
        self.assertNotIn("another card", self.bench("check", "--out=2.json").stdout)
        for day in (1, 2):
            night = strict_json((self.folder / f"{day}.json").read_text())
            night["context"]["date"] = f"2100-01-0{day}T00:00:00+00:00"
            (self.folder / f"{day}.json").write_text(json.dumps(night))
        self.bench("baseline", "learn", "1.json", "2.json")

        self.script("cuda:card=y,cuda:1=x1.07")
        self.assertEqual(self.verdicts("check"), {ONE: "inconclusive"})
        self.script("cuda:card=x,cuda:1=x1.07")
        self.assertEqual(self.verdicts("check", code=1), {ONE: "slower"})

    def test_thresholds(self):
        self.save(*add(1, 2))
        self.script("cuda:2=x1.04")
        self.bench("check")
        self.bench("check", "--threshold=2", code=1)
        rules = self.folder / "baselines" / "thresholds.csv"
        rules.write_text("n:2/,3\n")
        self.bench("check", code=1)
        rules.write_text("n:2/,ignore\n")
        self.bench("check", "--threshold=2")
        rules.write_text("n:2/,much\n")
        self.assertIn("thresholds.csv: line 1", self.bench("check", code=2).stderr)

    def test_a_tuners_other_choice_is_not_blamed_on_the_case(self):
        self.save(*add(1))
        for factor in (1.5, 0.9):
            self.script(f"cuda:1=tuned:x{factor}")
            self.assertIn("the tuner now chose 'badly chosen", self.bench("check").stdout)

    def test_faults_and_lost_cases_win_over_a_regression(self):
        self.save(*add(1, 2))
        for behaviour, verdict in [("wrong", "wrong"), ("crash", "failed"), ("unsupported", "missing")]:
            self.script(f"cuda:1={behaviour},cuda:2=x2")
            self.assertEqual(self.verdicts("check", code=3), {ONE: verdict, TWO: "slower"})
        self.script("cuda:gpu=none")
        self.assertEqual(self.verdicts("check", code=3), {ONE: "missing", TWO: "missing"})
        self.script("")
        self.stored().write_text(self.stored().read_text().replace("add/n:1/", "gone/n:1/"))
        self.assertEqual(self.verdicts("check", code=3), {"gone/n:1/fp32/cuda": "missing", TWO: "same"})
        self.assertEqual(self.verdicts("check", "--filter=n:2"), {TWO: "same"})
        self.assertEqual(self.verdicts("check", *add(1, 2), "--backend=cuda"), {ONE: "new", TWO: "same"})

    def test_other_hardware_or_settings_are_exit_4(self):
        self.assertIn("bench baseline save", self.bench("check", code=4).stderr)
        self.save(*add(1))
        self.assertEqual(self.verdicts("check", "--cache=cold", code=4), {ONE: "not comparable"})
        self.script("cuda:gpu=other")
        self.bench("check", code=4)
        self.assertEqual(self.verdicts("check", f"--baseline={self.stored()}", code=4), {ONE: "not comparable"})
        self.stored().write_text(self.stored().read_text()[:900])
        self.assertIn("cut off", self.bench("check", code=2).stderr)

    def test_saves_add_up_even_at_once_and_refuse_a_bad_run(self):
        command = [BENCH, "baseline", "save", *BARE, "--backend=cuda", "--rounds=1"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        saves = [
            subprocess.Popen([*command, *add(n)], cwd=self.folder, env=self.environment, **quiet) for n in range(1, 7)
        ]
        self.assertEqual([save.wait() for save in saves], [0] * 6)
        self.assertEqual(self.json("baseline", "list")["baselines"][0]["cases"], 6)
        before = self.stored().read_bytes()
        self.script("cuda:2=wrong")
        self.save(*add(1, 2), code=3)
        self.assertIn("--replace", self.save(*add(1), "--cache=cold", code=2).stderr)
        self.assertEqual(self.stored().read_bytes(), before)
        self.save(*add(1), "--replace")
        self.assertEqual(self.json("baseline", "list")["baselines"][0]["cases"], 1)

    def test_a_baseline_from_before_the_launch_cost_was_settled_is_checked_as_it_was_measured(self):
        self.script("cuda:gpu=unsettled")
        self.save(*add(1, 2), "--launch-cost=fresh")
        released = strict_json(self.stored().read_text())
        del released["context"]["settings"]["launch-cost"]
        self.stored().write_text(json.dumps(released))
        self.assertEqual(self.verdicts("check"), {ONE: "same", TWO: "same"})
        self.assertIn("--replace", self.bench("check").stderr)
        settled = self.bench("check", "--launch-cost=settled", code=1).stdout
        self.assertRegex(settled, r"(?s)2 slower.*1\.20x.*--launch-cost fresh -> settled")
        self.assertIn("--launch-cost differs", self.save(*add(1), "--launch-cost=settled", code=2).stderr)
        self.save(*add(1, 2), "--replace")
        self.assertEqual(self.verdicts("check", "--launch-cost=fresh"), {ONE: "faster", TWO: "faster"})

    def test_against_a_build_that_cannot_settle_the_launch_cost(self):
        self.script("cuda:gpu=unsettled")
        other = self.other_build(
            "released",
            'case "$*" in *--launch-cost*) exit 2;; esac\n'
            f'{shlex.quote(BENCH)} "$@" --launch-cost=fresh | grep -v launch-cost',
        )
        check = ["check", f"--against={other}", *add(1), "--backend=cuda", "--min-time=0.001"]
        self.assertEqual(self.verdicts(*check), {ONE: "same"})

    def test_against_alternates_two_builds(self):
        other = self.other_build("other bench", f'BENCH_FAKE= BENCH_FAKE_LOG= exec {shlex.quote(BENCH)} "$@"')
        check = ["check", f"--against={other}", *add(1, 2), "--backend=cuda", "--min-time=0.001"]
        self.assertEqual(self.verdicts(*check), {ONE: "same", TWO: "same"})
        self.script("cuda:2=x1.25")
        self.log.unlink()
        self.assertEqual(self.verdicts(*check, code=1), {ONE: "same", TWO: "slower"})
        self.assertEqual([sum(n == size for _, _, n in self.prepared()) for size in [1, 2]], [3, 9])
        self.assertIn("could not list", self.bench("check", "--against=./nothing", *add(1), code=2).stderr)

    def test_the_other_build_does_not_get_this_ones_modules(self):
        other = self.folder / "other"
        other.write_text('#!/bin/sh\necho "modules: ${BENCH_MODULE_DIR-its own}" >&2\nexit 1\n')
        other.chmod(0o755)
        self.assertIn("modules: its own", self.bench("check", "--against=./other", *add(1), code=2).stderr)

    def test_require_gpu_needs_a_judged_gpu_case(self):
        self.bench("baseline", "save", *add(1), *BARE, "--backend=eigen,cuda", "--rounds=3")
        check = ["check", "--threshold=1000", "--out=r.json"]
        self.bench(*check, "--require-gpu")
        self.script("cuda:gpu=other")
        self.assertRegex(self.bench(*check).stdout, "^No regression: .*; 1 not judged")
        self.assertRegex(self.bench(*check, "--require-gpu", "--junit=j.xml", code=4).stdout, "^No GPU case was judged")
        self.assertEqual(ElementTree.parse(self.folder / "j.xml").getroot().get("errors"), "1")
        self.bench("compare", self.stored(), "r.json", "--threshold=1000", "--require-gpu", code=4)

    def test_the_first_night_saves_a_baseline_and_later_ones_do_not(self):
        (self.folder / "nights").mkdir()
        night = ["check", *add(1), *BRIEF, "--backend=cuda", "--history=nights", "--format=markdown", "--junit=j.xml"]
        self.bench(*night, code=4)
        self.assertIn("no baseline", ElementTree.parse(self.folder / "j.xml").find(".//error").get("message"))
        first = self.bench(*night, "--or-save", "--out=nights/1.json").stdout
        self.assertRegex(first, rf"(?s)^\*\*Saved a first baseline.*\| new \|.*{ONE}")
        self.assertEqual(ElementTree.parse(self.folder / "j.xml").find(".//testcase").get("name"), ONE)
        self.assertEqual(len(rounds_of(strict_json(self.stored().read_text()), ONE)), 9)
        self.assertRegex(self.bench(*night, "--or-save").stdout, r"(?s)^\*\*No regression.*\| same \| 1.00x")
        self.stored().unlink()
        self.assertIn("not its first night", self.bench(*night, "--or-save", code=4).stderr)

    def test_a_baseline_learns_from_nights(self):
        self.save(*add(1, 2))
        (self.folder / "nights").mkdir()
        for night, factor in enumerate([1.07, 0.99, 1.04, 1], 1):
            self.script(f"cuda:1=x{factor}")
            result = self.json(*add(1, 2), *BARE, "--backend=cuda")
            result["context"]["date"] = f"2026-03-0{night}T02:00:00+00:00"
            (self.folder / "nights" / f"{night}.json").write_text(json.dumps(result))
        self.script("cuda:1=x1.08,cuda:2=x1.08")
        learned = {ONE: "inconclusive", TWO: "slower"}
        self.assertEqual(self.verdicts("check", "--history=nights", code=1), learned)
        self.assertEqual(self.verdicts("check", code=1), {ONE: "slower", TWO: "slower"})
        self.assertIn("learned from 4 of the 4 results", self.bench("baseline", "learn", "nights").stdout)
        self.assertEqual(self.verdicts("check", code=1), learned)
        self.assertEqual(self.json("baseline", "list")["baselines"][0]["days"], 5)
        self.bench("baseline", "learn", FIXTURES / "format-1.json", code=4)

    def test_compare_takes_foreign_files(self):
        for name, time in [("old", 100), ("near", 115), ("new", 200)]:
            row = {"name": "<b>=a&b", "real_time": time, "time_unit": "ns"}
            (self.folder / name).write_text(json.dumps({"context": {}, "benchmarks": [row]}))
        self.assertIn("one process", self.bench("compare", "old", "new", code=1).stdout)
        self.bench("compare", "old", "near")
        self.bench("compare", "old", "near", "--noise=3", code=1)
        self.bench("compare", "old", "new", "--noise=150")
        self.bench("compare", "old", "near", "--fail-on=inconclusive", code=1)
        junit = ElementTree.fromstring(self.bench("compare", "old", "new", "--format=junit", code=1).stdout)
        self.assertEqual(junit.find(".//testcase").get("name"), "<b>=a&b")
        self.assertNotIn("<b>", self.bench("compare", "old", "new", "--format=markdown", code=1).stdout)
        verdicts = self.verdicts(
            "compare", *(FIXTURES / "foreign" / name for name in ["spreadsheet.csv", "windows.json"]), code=3
        )
        self.assertEqual(verdicts, {"broken": "failed", "vector_mean": "missing", "sort/64": "same", "scan": "same"})

    def test_history_names_the_night_and_what_changed(self):
        nights = self.folder / "nights"
        nights.mkdir()
        for night in range(1, 9):
            self.script("cuda:2=x1.2,cuda:version=2.0" if night >= 6 else "")
            result = self.json(*add(1, 2), *BARE, "--backend=cuda", "--rounds=1")
            result["context"]["date"] = f"2026-03-0{night}T02:00:00+00:00"
            (nights / f"{9 - night}.json").write_text(json.dumps(result))
        (nights / "damaged.json").write_text("{")
        done = self.bench("history", "nights", "--html=history.html")
        self.assertRegex(
            done.stdout, rf"{TWO}\n +1.20x slower: step on 2026-03-06 \(3.json\); changed: cuda 1.2.3 -> 2.0"
        )
        self.assertIn("damaged.json", done.stderr)
        self.assertIn("step 1.20x", (self.folder / "history.html").read_text())
        self.assertEqual([len(case["changes"]) for case in self.json("history", "nights")["cases"]], [1, 0])


unittest.main()
