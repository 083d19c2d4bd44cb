#!/usr/bin/python3
"""Each machine-readable format, read by the program that it is for."""
import csv
import io
import json
import re
import subprocess
import unittest
import urllib.request

import jsonschema
from mesonbuild.mtest import TAPParser, TestResult

from support import ODD_NAME, ODD_NAME_SHOWN, PMUCHECK, SOURCE_ROOT, ReaderTest, lab_report


class Formats(ReaderTest):
    def setUp(self):
        super().setUp()
        self.report = lab_report()
        self.store("report.json", self.report)
        self.failed_probes = {item["probe"] for item in self.report["findings"] if item["status"] == "fail"}
        self.case_count = len(self.report["uses"]) + len({item["probe"] for item in self.report["findings"]})

    def show(self, output):
        self.call(PMUCHECK, "show", "report.json", "--require", "counting,rr", "-o", output, status=1)
        return (self.folder / output).read_text()

    def test_json_fits_the_schema(self):
        shown = json.loads(self.show("out.json"))
        jsonschema.validate(shown, json.loads((SOURCE_ROOT / "reports/schema.json").read_text()))
        self.assertEqual(shown["host"]["name"], ODD_NAME)

    def test_meson_reads_tap(self):
        events = list(TAPParser().parse(io.StringIO(self.show("out.tap"))))
        self.assertEqual({type(event) for event in events}, {TAPParser.Version, TAPParser.Plan, TAPParser.Test})
        results = {event.name: event.result for event in events if isinstance(event, TAPParser.Test)}
        self.assertEqual(len(results), self.case_count)
        self.assertEqual({name for name, result in results.items() if result is TestResult.FAIL},
                         {"use_rr"} | {f"probe_{probe}" for probe in self.failed_probes})
        self.assertIs(results["use_counting"], TestResult.OK)
        self.assertIs(results["use_tsx"], TestResult.SKIP)

    def test_prove_reads_tap(self):
        self.show("out.tap")
        verdict = self.call("prove", "--exec", "cat", "out.tap", status=1)
        self.assertIn(f"Tests: {self.case_count} Failed: {1 + len(self.failed_probes)}", verdict)
        self.assertNotIn("Parse errors", verdict)

        self.report["findings"] = [item for item in self.report["findings"] if item["status"] != "fail"]
        self.call(PMUCHECK, "show", self.store("sound.json", self.report), "-o", "sound.tap")
        self.assertIn("Result: PASS", self.call("prove", "--exec", "cat", "sound.tap"))

    def test_xmllint_reads_junit(self):
        self.show("out.xml")

        def query(path):
            return self.call("xmllint", "--xpath", f"string({path})", "out.xml").removesuffix("\n")

        self.assertEqual(query("/testsuites/testsuite/@hostname"), ODD_NAME_SHOWN)
        self.assertEqual(int(query("count(//testcase)")), self.case_count)
        for attribute, element in ("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped"):
            self.assertEqual(query(f"//testsuite/@{attribute}"), query(f"count(//{element})"))
        failure = "//testcase[@classname='pmucheck.use'][@name='rr']/failure"
        self.assertIn(self.report["causes"]["long_skid"]["remedy"].splitlines()[0], query(failure))
        self.assertEqual(query(failure + "/@message"), query(failure))

    def test_promtool_accepts_the_metrics(self):
        self.call("promtool", "check", "metrics", input=self.show("out.prom"))

    def test_node_exporter_serves_the_metrics(self):
        self.report["findings"] *= 2  # A repeated sample would spoil the scrape.
        self.store("report.json", self.report)
        self.show("out.prom")
        exporter = self.start("prometheus-node-exporter", "--web.listen-address=127.0.0.1:0",
                              "--collector.disable-defaults", "--collector.textfile",
                              f"--collector.textfile.directory={self.folder}", stderr=subprocess.PIPE, text=True)
        address = next(match[1] for line in exporter.stderr
                       if (match := re.search(r'"Listening on" address=(127\.0\.0\.1:\d+)', line)))
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{address}/metrics", timeout=30) as response:
            metrics = response.read().decode()
        self.assertIn("\nnode_textfile_scrape_error 0\n", metrics)
        self.assertIn('\npmucheck_use_usable{use="counting"} 1\n', metrics)
        self.assertIn('\npmucheck_use_cause{cause="long_skid",use="rr"} 1\n', metrics)
        self.assertIn(f"name={json.dumps(ODD_NAME_SHOWN)}", metrics)
        self.assertEqual(metrics.count("\npmucheck_"), (self.folder / "out.prom").read_text().count("\npmucheck_"))

    def test_csv_has_a_whole_row_for_each_file(self):
        (self.folder / "empty.json").touch()
        text = self.call(PMUCHECK, "fleet", ".", "--format", "csv", status=2)
        host, unreadable = csv.DictReader(io.StringIO(text), strict=True)
        self.assertEqual((host["name"], host["rr"], host["error"]), (ODD_NAME_SHOWN, "blocked", ""))
        self.assertEqual((unreadable["rr"], unreadable["error"]), ("", "empty.json: the file is empty"))


if __name__ == "__main__":
    unittest.main()
