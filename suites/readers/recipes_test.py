#!/usr/bin/python3
"""The recipes, the man page and the completions, as far as they can be run without their engines."""
import os
import re
import shlex
import shutil
import unittest

import yaml

from support import DEPLOY, PMUCHECK, SOURCE_ROOT, ReaderTest

INSTALL = SOURCE_ROOT / "tools/install"


class Recipes(ReaderTest):
    def shell(self, line, **options):
        path = f"{self.folder}:{PMUCHECK.parent}:{os.environ['PATH']}"
        return self.call("sh", "-ec", line, env=os.environ | {"PATH": path}, **options)

    def test_systemd_accepts_the_units_and_their_command_runs(self):
        service = (DEPLOY / "systemd/pmucheck.service").read_text()
        (self.folder / "pmucheck.service").write_text(service.replace("ExecStart=pmucheck", f"ExecStart={PMUCHECK}"))
        shutil.copy(DEPLOY / "systemd/pmucheck.timer", self.folder)
        self.assertEqual(self.shell("systemd-analyze verify --man=no ./pmucheck.service ./pmucheck.timer 2>&1"), "")
        self.shell(f"mkdir etc; systemd-sysusers --dry-run --root=$PWD - <{DEPLOY}/systemd/sysusers.conf")

        command, statuses = (re.search(f"^{key}=(.*)", service, re.M)[1] for key in ("ExecStart", "SuccessExitStatus"))
        self.assertIn(self.shell(f"{command} >/dev/null && echo 0 || echo $?").strip(), ["0", *statuses.split()])
        self.shell("promtool check metrics <pmucheck.prom; pmucheck show report.json")

    def test_the_daemonsets_loop_writes_labels(self):
        pod = yaml.safe_load((DEPLOY / "kubernetes/daemonset.yaml").read_text())["spec"]["template"]["spec"]
        container, = pod["containers"]
        self.script("sleep", "exit 42")
        self.shell(shlex.join(container["command"]).replace(container["volumeMounts"][0]["mountPath"], "."), status=42)
        self.assertIn("/pmucheck-timing.usable=", (self.folder / "pmucheck").read_text())

    def test_the_slurm_check_drains_only_a_blocked_node(self):
        self.script("scontrol", 'printf "%s\\n" "$@"')
        for verdict, status, drains in ("ready", 0, False), ("unknown", 0, False), ("blocked", 0, True), ("?", 2, False):
            self.store("report.json", {"schema": 1, "host": {}, "causes": {}, "findings": [],
                                       "uses": {"counting": {"verdict": verdict}}})
            self.script("pmucheck", f'shift; exec {PMUCHECK} show report.json --require "$@"')
            told = self.shell(f"SLURMD_NODENAME=n1 {DEPLOY}/slurm/health-check", status=status)
            self.assertEqual(told, "update\nNodeName=n1\nState=DRAIN\nReason=pmucheck FAIL: counting blocked\n" * drains)

    def test_the_nhc_lines_command_prints_one_line(self):
        command = re.search(r"-r 0 (.*)", (DEPLOY / "slurm/nhc.conf").read_text())[1]
        self.assertRegex(self.shell(f"{command} || true"), r"\Apmucheck (OK|FAIL|UNKNOWN): counting .*\n\Z")

    def test_man_renders_the_page_without_warnings(self):
        self.assertEqual(self.shell(f"LC_ALL=C.UTF-8 man --warnings -l {INSTALL}/pmucheck.1 2>&1 >page"), "")
        self.assertIn("--baseline FILE", (self.folder / "page").read_text())

    def test_fish_completes(self):
        self.script("pmucheck", "")
        for line, offer in ("fle", "fleet"), ("fleet --format c", "csv"), ("--require rr,ti", "rr,timing"):
            script = f"source {INSTALL}/completions/pmucheck.fish; complete -C 'pmucheck {line}'"
            self.assertEqual(self.shell(f"HOME=$PWD fish -c {shlex.quote(script)} | cut -f1"), offer + "\n")

    def test_zsh_completes(self):
        shutil.copy(INSTALL / "completions/pmucheck.zsh", self.folder / "_pmucheck")
        # Completion needs a terminal, and its line editor, which announces itself with ESC[?2004h. Each typed
        # line runs a function that records its completed arguments.
        (self.folder / "drive.zsh").write_text(r"""
            zmodload zsh/zpty
            zpty shell zsh -f
            type_line() { zpty -r shell seen $'*\e\\[\\?2004h*'; zpty -w shell $1 }
            type_line 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; pmucheck() { echo $@ >>typed }'
            for line in "$@"; type_line "pmucheck $line"$'\t'
            type_line exit
            zpty -r shell""")
        self.call("zsh", "-f", "drive.zsh", "fle", "fleet --format c", "--base", "show --require rr,ti",
                  env=os.environ | {"TERM": "xterm"})
        self.assertEqual((self.folder / "typed").read_text().splitlines(),
                         ["fleet", "fleet --format csv", "--baseline", "show --require rr,timing"])


if __name__ == "__main__":
    unittest.main()
