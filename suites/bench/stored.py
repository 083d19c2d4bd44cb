#!/usr/bin/python3
"""Times show, diff and fleet against jq on the same input. Ratios come from one run, so they travel."""
import argparse
import copy
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

LAB_REPORT = Path(__file__).resolve().parents[1] / "self/reports/schema1.json"
FORMATS = "text json junit tap markdown line prometheus nfd html".split()
# Hard links stand in for most reports of a fleet, so that 100,000 fit in the page cache.
DISTINCT_HOSTS = 1000


def run_once(command, folder):
    """Elapsed seconds."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    if process.wait() != 0:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start


def best_s(command, folder, repeats):
    return min(run_once(command, folder) for _ in range(repeats))


def peak_mb(command, folder):
    """Through GNU time, since a child of this script would start from the script's own peak."""
    result = subprocess.run(["time", "-f", "%M", *command], cwd=folder, check=True, stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE)
    return int(result.stderr) * 1024 / 1e6


def compare(title, command, jq_s, folder, repeats):
    seconds = best_s(command, folder, repeats)
    print(f"{title:<28}{seconds * 1000:>10.1f}{jq_s * 1000:>10.1f}{jq_s / seconds:>9.1f}x"
          f"{peak_mb(command, folder):>9.1f}", flush=True)


def widened(report, cpus):
    """The worst case for this many CPUs: no two of them share a finding."""
    wide = copy.deepcopy(report)
    wide["host"]["cpus"] = wide["host"]["cores"][0]["cpus"] = f"0-{cpus - 1}"
    wide["findings"] = [finding | {"cpus": str(cpu)} for finding in report["findings"] for cpu in range(cpus)]
    return wide


def bench_report(pmucheck, report, cpus, folder):
    (folder / "report.json").write_text(json.dumps(widened(report, cpus), indent=1))
    print(f"{cpus} CPUs, {(folder / 'report.json').stat().st_size:,} bytes")
    jq_s = best_s(["jq", ".", "report.json"], folder, 5)
    for name in FORMATS:
        compare(f"  show --format {name}", [pmucheck, "show", "report.json", "--format", name], jq_s, folder, 5)
    both = ["report.json", "report.json"]
    compare("  diff", [pmucheck, "diff", *both], best_s(["jq", ".", *both], folder, 5), folder, 5)


def bench_fleet(pmucheck, report, hosts, folder):
    fleet = folder / str(hosts)
    fleet.mkdir()
    for number in range(hosts):
        path = fleet / f"{number}.json"
        if number < DISTINCT_HOSTS:
            host = report["host"] | {"name": f"node-{number}", "kernel": f"6.12.{number % 20}"}
            path.write_text(json.dumps(report | {"host": host}, indent=1))
        else:
            os.link(fleet / f"{number % DISTINCT_HOSTS}.json", path)
    repeats = 3 if hosts <= DISTINCT_HOSTS else 1
    jq_s = best_s(["find", ".", "-type", "f", "-exec", "jq", ".uses", "{}", "+"], fleet, repeats)
    compare(f"fleet of {hosts:,}", [pmucheck, "fleet", "."], jq_s, fleet, repeats)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pmucheck", type=os.path.abspath)
    parser.add_argument("--large", action="store_true", help="add a fleet of 100,000 reports")
    options = parser.parse_args()
    report = json.loads(LAB_REPORT.read_text())
    print(f"{'':<28}{'ms':>10}{'jq ms':>10}{'faster':>10}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as name:
        for cpus in 2, 512:
            bench_report(options.pmucheck, report, cpus, Path(name))
        for hosts in [1000, 10_000] + [100_000] * options.large:
            bench_fleet(options.pmucheck, report, hosts, Path(name))


if __name__ == "__main__":
    main()
