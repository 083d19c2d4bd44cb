"""What the tests with real readers share."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE_ROOT = Path(__file__).resolve().parents[2]
DEPLOY = SOURCE_ROOT / "tools/deploy"
PMUCHECK = Path(os.environ["PMUCHECK"]).resolve()
# An emulated host that counts well, and whose long skid blocks rr.
LAB_REPORT = SOURCE_ROOT / "suites/self/reports/schema1.json"

ODD_NAME = "<script>document.title='run'</script>\"&]]>\\\nnot ok 1 =cmd()\x1b[2J"
ODD_NAME_SHOWN = ODD_NAME.replace("\n", r"\x0a").replace("\x1b", r"\x1b")


def lab_report(name=ODD_NAME):
    report = json.loads(LAB_REPORT.read_text())
    report["host"]["name"] = name
    return report


class ReaderTest(unittest.TestCase):
    """Each test works in a folder of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def store(self, name, report):
        (self.folder / name).write_text(json.dumps(report))
        return name

    def call(self, *command, status=0, **options):
        """The command's standard output, once its exit status is as expected."""
        result = subprocess.run([str(word) for word in command], cwd=self.folder, capture_output=True,
                                text=True, timeout=150, **({"input": ""} | options))
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout

    def start(self, *command, **options):
        """A process that ends with the test."""
        process = self.enterContext(subprocess.Popen([str(word) for word in command], cwd=self.folder, **options))
        self.addCleanup(process.kill)
        return process

    def script(self, name, body):
        path = self.folder / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path
