#!/usr/bin/python3
"""The playbook, against sshd hosts in network namespaces: two that answer, and one that is down."""
import json
import os
import platform
import subprocess
import sys
import unittest

from support import DEPLOY, PMUCHECK, ReaderTest, lab_report

SKIP = 77
HOSTS = {"alpha": 1, "beta": 2, "down": 3}


class Playbook(ReaderTest):
    def start_host(self, name, number):
        """Gives the host a namespace, a link to the test's own, and an sshd."""
        address = f"192.0.2.{4 * number + 2}"
        self.call("sh", "-ec", f"""
            ip netns add {name}
            ip link add to-{name} type veth peer name eth0 netns {name}
            ip address add 192.0.2.{4 * number + 1}/30 dev to-{name}
            ip link set to-{name} up
            ip -n {name} address add {address}/30 dev eth0
            ip -n {name} link set eth0 up""")
        sshd = self.start("ip", "netns", "exec", name, "unshare", "--uts", "sh", "-ec",
                          f"hostname {name}; exec /usr/sbin/sshd -De -f sshd_config", stderr=subprocess.PIPE, text=True)
        self.assertIn("Server listening", sshd.stderr.readline())
        return address, sshd

    def setUp(self):
        super().setUp()
        # These mounts are private to the test, and hold the namespaces' names and sshd's empty folder.
        self.call("sh", "-ec", "mount -t tmpfs -o mode=755 run /run; mkdir /run/sshd")
        for key in "host_key", "user_key":
            self.call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        self.remote = self.folder / "remote"
        (self.remote / "tmp").mkdir(parents=True)
        (self.folder / "sshd_config").write_text(
            f"HostKey {self.folder}/host_key\nAuthorizedKeysFile {self.folder}/user_key.pub\nStrictModes no\n"
            f"PidFile none\nAddressFamily inet\nUsePAM yes\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
            f"SetEnv HOME={self.remote}\nSubsystem sftp internal-sftp\n")
        (self.folder / "known_hosts").write_text("192.0.2.* " + (self.folder / "host_key.pub").read_text())
        (self.folder / "ansible.cfg").write_text(
            f"[defaults]\ninventory = inventory\nprivate_key_file = user_key\ninterpreter_python = {sys.executable}\n"
            f"home = {self.folder}/ansible\nremote_tmp = {self.remote}/ansible\n"
            "[ssh_connection]\npipelining = true\n"
            "ssh_args = -F none -o UserKnownHostsFile=known_hosts -o ControlMaster=auto -o ControlPersist=5s\n")
        self.sshd = {}
        with open(self.folder / "inventory", "w") as inventory:
            for name, number in HOSTS.items():
                address, self.sshd[name] = self.start_host(name, number)
                print(name, f"ansible_host={address}", file=inventory)

    def play(self, *options, status):
        environment = os.environ | {"PWD": str(self.folder), "ANSIBLE_CONFIG": str(self.folder / "ansible.cfg"),
                                    "LC_ALL": "C.UTF-8"}
        self.call("ansible-playbook", DEPLOY / "ansible/pmucheck.yml", "-e", f"pmucheck_tmp={self.remote}/tmp",
                  *options, status=status, env=environment)

    def test_collects_reports_and_lists_the_hosts_without_one(self):
        reports = self.folder / "pmucheck-reports"
        reports.mkdir()
        self.store("pmucheck-reports/down.json", lab_report("down"))
        self.sshd["down"].kill()
        self.sshd["down"].wait()

        self.play("-e", f"pmucheck_{platform.machine()}={PMUCHECK}", status=2)
        self.assertEqual((reports / "unreachable.txt").read_text(), "down\n")
        self.assertEqual((reports / "failed.txt").read_text(), "")
        self.assertTrue((reports / "down.json.previous").exists())
        fleet = json.loads(self.call(PMUCHECK, "fleet", reports, "--format", "json"))
        self.assertEqual(sorted(host["name"] for group in fleet["groups"] for host in group["hosts"]), ["alpha", "beta"])

        # With no binary for its architecture, a host that answers gives no report either.
        self.play("--limit", "alpha", status=2)
        self.assertEqual((reports / "failed.txt").read_text(), "alpha\n")
        self.assertEqual(list((self.remote / "tmp").iterdir()), [])


if __name__ == "__main__":
    # The test runs as process 1 of its own namespaces, so no link, mount or server outlives it.
    if os.getpid() != 1:
        isolate = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
        if subprocess.run([*isolate, "true"]).returncode != 0:
            print("skipped: making network namespaces needs root")
            sys.exit(SKIP)
        os.execvp("unshare", [*isolate, sys.executable, *sys.argv])
    unittest.main()
