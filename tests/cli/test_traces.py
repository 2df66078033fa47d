"""From a trace or a built-in model to advice on what to buy."""

import base64
import gzip
import json
import re
import unittest

from browser import CHROMIUM, Browser
from harness import BARE, FIXTURES, BenchTest

CPU_TRACE = FIXTURES / "traces" / "cpu.json.gz"


def product_trace(card):
    """One large product, and as long again in an operator that bench lacks."""
    events = []
    for start, name in [(0, "aten::mm"), (1000, "aten::cat")]:
        inputs = {
            "Input Dims": [[8192, 8192]] * 2,
            "Input Strides": [[8192, 1]] * 2,
            "Input type": ["c10::BFloat16"] * 2,
        }
        events += [
            {"cat": "cpu_op", "name": name, "ts": start, "dur": 9, "args": inputs},
            {"cat": "cuda_runtime", "ts": start + 1, "dur": 1, "args": {"correlation": start}},
            {"cat": "kernel", "name": "k", "ts": start + 5, "dur": 1000, "args": {"correlation": start, "device": 0}},
        ]
    devices = [{"id": 0, "name": card, "totalGlobalMem": 80 << 30}]
    return json.dumps({"deviceProperties": devices, "traceEvents": events})


class Traces(BenchTest):
    def setUp(self):
        super().setUp()
        (self.folder / "mine.json").write_text(product_trace("NVIDIA H100 80GB HBM3"))
        self.report = ["report", "h100", "h200", "--workload=mine.json"]

    def test_import_reads_every_form_alike_and_writes_a_workload(self):
        text = gzip.decompress(CPU_TRACE.read_bytes()).decode()
        expected = self.json("import", CPU_TRACE, "--out=sizes.csv")
        for encoding in ["utf-8", "utf-8-sig", "utf-16"]:
            (self.folder / "saved").write_text(text, encoding=encoding)
            self.assertEqual(self.json("import", "saved"), expected)
        listed = [self.bench("list", f"--workload={name}").stdout for name in ["sizes.csv", CPU_TRACE]]
        self.assertIn("gemm/m:5/n:24/k:16/trans:nt/fp32", listed[0])
        self.assertEqual(*listed)

    def test_a_bad_trace_exits_2_and_says_how_to_record_one(self):
        (self.folder / "cut.json.gz").write_bytes(CPU_TRACE.read_bytes()[:3000])
        for path in ["cut.json.gz", FIXTURES / "format-1.json"]:
            for command in [["import", path], [f"--workload={path}"]]:
                self.assertIn("record_shapes=True", self.bench(*command, code=2).stderr)
        self.assertIn("also an input", self.bench("import", "mine.json", "--out=mine.json", code=2).stderr)

    def test_a_run_is_cold_and_keeps_the_trace_for_the_report(self):
        result = self.json(f"--workload={CPU_TRACE}", *BARE, "--backend=eigen", "--rounds=1", "--out=run.json")
        self.assertEqual(result["context"]["settings"]["cache"], "cold")
        (prediction,) = self.json("report", "run.json")["predictions"]
        self.assertEqual((prediction["workload"], prediction["measured_share"]), ("cpu", 1))

    def test_the_published_cards_predict_a_step(self):
        recorded, predicted = self.json(*self.report)["predictions"]
        self.assertAlmostEqual(recorded["gpu_us"], 2000)
        self.assertEqual((predicted["machine"], predicted["measured_share"]), ("NVIDIA H200", 0.5))
        self.assertLess(predicted["low_us"], predicted["gpu_us"])
        self.assertLess(predicted["gpu_us"], predicted["high_us"])

    def test_prices_take_a_currency_or_an_hour(self):
        # A million steps of 2 ms are 0.556 hours.
        for price, cost in [("$9/h", "$5.00"), ("9,00 eur per hour", "5.00 EUR"), ("£236,682", "£5.00")]:
            self.assertIn(cost, self.bench(*self.report, f"--price=h100={price}").stdout)
        mixed = self.bench(*self.report, "--price=h100=$1", "--price=h200=1EUR", code=2)
        self.assertIn("one currency", mixed.stderr)

    def test_the_recording_cards_memory_may_be_a_string(self):
        (self.folder / "mine.json").write_text(product_trace("A").replace(str(80 << 30), f'"{100 << 30}"'))
        conclusion = self.json(*self.report)["conclusion"]
        self.assertIn("may not fit NVIDIA H100 80GB HBM3: the trace was recorded with 100 GiB", conclusion)

    def test_a_card_from_its_datasheet_is_an_estimate_and_may_be_too_small(self):
        (self.folder / "card.csv").write_text("name,memory_gb,bandwidth_gb_s,fp32_tflops,bf16_tflops\nX,8,500,20,80\n")
        printed = " ".join(self.bench(*self.report, "--card=card.csv").stdout.split())
        self.assertIn("Nobody has measured X (estimate)", printed)
        self.assertIn("The model may not fit X (estimate): the trace was recorded with 80 GiB", printed)
        self.assertIn("Work a joule is over the problems run with --sustain", printed)
        self.assertNotRegex(printed, r"\bX\b(?! \(estimate\))")
        model = ["--workload=llama8b-decode", "--filter=pool", "--card=card.csv"]
        self.assertIn("do not fit X (estimate)", " ".join(self.bench("report", "h100", *model, code=4).stdout.split()))

    @unittest.skipUnless(CHROMIUM, "needs chromium")
    def test_the_page_opens_with_the_answer_and_prints_it_on_one_page(self):
        self.bench(*self.report, "--price=h100=$25000", "--price=h200=$31000", "--html=page.html")
        with Browser(self.folder / "profile") as browser:
            browser.call("Emulation.setDeviceMetricsOverride", width=375, height=700, deviceScaleFactor=1, mobile=True)
            browser.open(self.folder / "page.html")
            self.assertIn("a million steps", browser.evaluate("document.querySelector('.lead').textContent"))
            self.assertLessEqual(browser.evaluate("document.documentElement.scrollWidth"), 375)
            bars = "[...document.querySelectorAll('.stack')].at(-1)"
            self.assertLess(browser.evaluate(f"{bars}.getBoundingClientRect().bottom"), 700)
            product, other = browser.evaluate(f"[...{bars}.children].map(part => part.offsetWidth)")
            self.assertGreater(product, 150)
            self.assertAlmostEqual(product, other, delta=1)

            def printed_pages():
                return len(re.findall(rb"/Type /Page\b", base64.b64decode(browser.call("Page.printToPDF")["data"])))

            self.assertGreater(printed_pages(), 1)
            browser.evaluate("document.querySelectorAll('h2, h2 ~ :not(script)').forEach(each => each.remove())")
            self.assertEqual(printed_pages(), 1)


unittest.main()
