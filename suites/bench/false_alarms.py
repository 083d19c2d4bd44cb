#!/usr/bin/python3
"""Runs pmucheck many times under load and confinement, and lists every outcome that differs from the first."""
import argparse
import collections
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor

NOBODY = "setpriv --reuid 65534 --regid 65534 --clear-groups"
# Each is a shell command; those that need root or qemu-user are left out without them.
CONFINEMENTS = {
    "one CPU": "taskset -c 0 $PMUCHECK",
    "nice 19": "nice -n 19 $PMUCHECK",
    "ulimit -n 16": "ulimit -n 16; $PMUCHECK",
    "ulimit -l 0": "ulimit -l 0; $PMUCHECK",
    "SIGCHLD ignored": "env --ignore-signal=CHLD $PMUCHECK",
    "signals blocked": "env --block-signal $PMUCHECK",
    "stopped and continued": "$PMUCHECK & while pkill -STOP -s 0 pmucheck; do sleep .01; pkill -CONT -s 0 pmucheck; done; wait",
}
AS_ROOT = {
    "nobody": f"{NOBODY} $PMUCHECK",
    "nobody, ulimit -l 0": f"ulimit -l 0; {NOBODY} $PMUCHECK",
    "nobody, ulimit -u 1": f"{NOBODY} prlimit --nproc=1 $PMUCHECK",
    "nobody, ulimit -u 2": f"{NOBODY} prlimit --nproc=2 $PMUCHECK",
    "/proc hidden": "unshare -m sh -c 'mount -t tmpfs tmpfs /proc && $PMUCHECK'",
    "/sys hidden": "unshare -m sh -c 'mount -t tmpfs tmpfs /sys && $PMUCHECK'",
}


def outcome(command, program):
    """The verdicts with their root causes, and any error. The pipe closes only once no process is left."""
    try:
        run = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, timeout=120, start_new_session=True,
                             env={**os.environ, "PMUCHECK": f"{program} --format json"})
        report = json.loads(run.stdout)
    except (subprocess.TimeoutExpired, json.JSONDecodeError) as trouble:
        return (f"no report: {type(trouble).__name__}",)
    verdicts = [" ".join([name, use["verdict"], *use["causes"][:1]]) for name, use in report["uses"].items()]
    return (*verdicts, *(f"error in {f['probe']}" for f in report["findings"] if f["status"] == "error"))


@contextlib.contextmanager
def busy_loops(count):
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pmucheck")
    parser.add_argument("--runs", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        program = shutil.copy(arguments.pmucheck, folder)
        usual = outcome("$PMUCHECK", program)
        print(f"first run: {', '.join(usual)}")

        def series(name, command, runs, at_once=1):
            with ThreadPoolExecutor(at_once) as pool:
                outcomes = collections.Counter(pool.map(lambda _: outcome(command, program), range(runs)))
            print(f"{name:28} {outcomes.pop(usual, 0)} of {runs} the same", flush=True)
            for other, count in outcomes.items():
                print(f"    {count} with {', '.join(part for part in other if part not in usual)}")

        series("idle", "$PMUCHECK", arguments.runs)
        with busy_loops(8):
            series("beside eight busy loops", "$PMUCHECK", arguments.runs)
        series("eight copies at once", "$PMUCHECK", arguments.runs, at_once=8)
        confinements = {**CONFINEMENTS, **(AS_ROOT if os.geteuid() == 0 else {})}
        if shutil.which("qemu-x86_64"):
            confinements["qemu-x86_64"] = "qemu-x86_64 $PMUCHECK"
        for name, command in confinements.items():
            series(name, command, 10)


main()
